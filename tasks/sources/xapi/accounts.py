"""Whose accounts are the students'. Two systems may give one name to different people."""

import json
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

import polars as pl

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.base.findings import name_some
from stillhere.tasks.base.questions import BLANK, Question
from stillhere.tasks.sources.xapi.statement import plain_address

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake


def other_systems(
    intake: "Intake", statements: pl.LazyFrame, stated: list[str] | None
) -> list[str]:
    """The home pages whose statements are left out."""
    accounts = (
        statements.drop_nulls(["home_page", "lms_user_id"])
        .group_by("home_page", "lms_user_id")
        .agg(pl.any("is_at_home"), rows=pl.len())
        .collect(engine="streaming")
    )
    found = set(accounts["home_page"])
    before = intake.before.assumptions.home_pages if intake.before.assumptions else set()
    if stated:
        patterns = list(map(plain_address, stated))
        own = {page for page in found | before if any(fnmatchcase(page, p) for p in patterns)}
        if found and not own:
            raise SettingsError(
                f"home_pages under [sources.{intake.name}] names none of the systems in the "
                f"statements, which are {name_some(found)}; correct it."
            )
    else:
        own = before if before and not intake.differs("home_pages") else _recognised(accounts)
        if found - own:
            _ask(intake, accounts, own)
    if before - own:
        intake.misread.add("home_pages")
    intake.assumptions.home_pages = own
    return sorted(found - own)


def _recognised(accounts: pl.DataFrame) -> set[str]:
    """The only system, or else the only one that the courses are on."""
    for candidates in (accounts, accounts.filter("is_at_home")):
        if candidates["home_page"].n_unique() == 1:
            return {candidates["home_page"][0]}
    return set()


def _ask(intake: "Intake", accounts: pl.DataFrame, own: set[str]) -> None:
    is_own = pl.col("home_page").is_in(list(own))
    names, others = set(accounts.filter(is_own)["lms_user_id"]), accounts.remove(is_own)
    their_names = set(others["lms_user_id"])
    # An older release counted every system, so without these some students would lose their past.
    would_lose = intake.before.assumptions is None and (
        bool(their_names - names) or 2 * len(their_names) >= len(names)
    )
    text = (
        f"The statements have accounts of {name_some(accounts['home_page'])}, where one name may "
        "belong to different people."
    )
    stops = not own or would_lose
    if not stops:
        text += f" Only those of {name_some(own)} are counted."
    text += " List each system whose accounts are named by the students' ids."
    line = f"home_pages = {json.dumps([BLANK] if stops else sorted(own))}"
    table, rows = f"sources.{intake.name}", int(others["rows"].sum())
    intake.ask(Question("account_systems", text, table, (line,), stops=stops, rows=rows))
