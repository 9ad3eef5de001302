"""The site's file of names, which is read only for the report and for mail, and never stored."""

from collections.abc import Collection
from pathlib import Path

import polars as pl
from polars import col

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.outreach.typed_ids import as_stored, loose
from stillhere.tasks.settings import Settings
from stillhere.tasks.sources.spreadsheets import plain_id
from stillhere.tasks.sources.tabular import read_table

DETAILS = ["name", "email", "phone"]
_SPELLINGS = {
    "student_id": ["student_id", "student_number", "id_number", "user_id", "id", "student"],
    "name": ["name", "full_name", "student_name"],
    "first_name": ["preferred_name", "first_name", "given_name", "forename"],
    "last_name": ["last_name", "surname", "family_name"],
    "email": ["email", "email_address"],
    "phone": ["phone", "phone_number", "mobile", "mobile_phone", "telephone"],
    "language": ["language"],
    "login": ["login"],
}
_LONGEST = 200


def read(path: Path) -> pl.DataFrame:
    rows = read_table(path, ["student_id"], list(_SPELLINGS)[1:], spellings=_SPELLINGS)
    parts = pl.concat_str("first_name", "last_name", separator=" ", ignore_nulls=True)
    rows = rows.select(
        plain_id(col("student_id")),
        pl.coalesce("name", parts.replace("", None)),
        col("email", "phone", "language"),
        login=pl.coalesce("login", "email").str.to_lowercase(),
        greeting=pl.coalesce("first_name", "name"),
    ).with_columns(col(*DETAILS, "greeting").str.head(_LONGEST))
    if rows.height and rows.select(pl.coalesce(*DETAILS, "login").is_null().all()).item():
        raise DataError(f"{path.name} has no name, email or phone; add one of these columns.")
    return rows


def with_names(settings: Settings, people: pl.DataFrame) -> tuple[pl.DataFrame, str | None]:
    """The people with their DETAILS, and a sentence if the file is at fault.

    Advisers can work from ids, so no fault in this file costs them the report.
    """
    nameless = people.with_columns(pl.lit(None, pl.String).alias(name) for name in DETAILS)
    path = settings.report.directory
    if path is None or people.is_empty():
        return nameless, None
    try:
        rows = read(path)
    except DataError as error:
        return nameless, f"{error} Until then, the report shows no names."

    entries = (
        _matched(settings, rows, people["student_id"])
        .group_by("student_id")
        .agg(col(DETAILS).drop_nulls().first(), names=col("name").drop_nulls().n_unique())
    )
    sure = entries.filter(col("names") <= 1).drop("names")
    fault = None
    if entries.is_empty():
        fault = f"No id in {path.name} is a student's, so the report shows no names; check its ids."
    elif unsure := len(entries) - len(sure):
        fault = (
            f"{path.name} has several names for {unsure:,} of the ids, so the report shows none "
            "for those; keep one row for each student."
        )
    return people.join(sure, "student_id", how="left", maintain_order="left"), fault


def to_write_to(settings: Settings, student_ids: pl.Series) -> pl.DataFrame:
    """Each student's email, login, greeting and language.

    An address or a login counts only if the file gives them no other, and gives it to nobody else.
    """
    own = ["email", "login"]
    if settings.report.directory is None or student_ids.is_empty():
        columns = ["student_id", *own, "greeting", "language"]
        return pl.DataFrame(schema=dict.fromkeys(columns, pl.String))
    holders = loose(col("student_id")).n_unique()
    rows = read(settings.report.directory).with_columns(
        pl.when(holders.over(col(name).str.to_lowercase()) == 1).then(name) for name in own
    )
    return (
        _matched(settings, rows, student_ids)
        .group_by("student_id")
        .agg(
            pl.when(col(name).drop_nulls().str.to_lowercase().n_unique() == 1)
            .then(col(name).drop_nulls().first())
            .alias(name)
            for name in [*own, "greeting", "language"]
        )
    )


def of_one(settings: Settings, ids: Collection[str]) -> list[dict[str, str]]:
    """The DETAILS that a report shows under any of one student's ids."""
    people = pl.DataFrame({"student_id": sorted(ids)}, {"student_id": pl.String})
    named = with_names(settings, people)[0]
    return named.filter(pl.coalesce(DETAILS).is_not_null()).to_dicts()


def _matched(settings: Settings, rows: pl.DataFrame, student_ids: pl.Series) -> pl.DataFrame:
    meant = as_stored(settings, rows["student_id"], student_ids)
    is_exact = col("student_id") == col("typed")
    return (
        rows.with_columns(typed="student_id", student_id=meant)
        .drop_nulls("student_id")
        # 007 stands for 7 only where the file has no row for 7 itself.
        .filter(is_exact == is_exact.any().over("student_id"))
    )
