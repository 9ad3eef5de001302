"""After a restore, putting back all that has left the building since the backup."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
import polars as pl

from stillhere.tasks import messages
from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.base.scratch import scratch_folder
from stillhere.tasks.context import Context
from stillhere.tasks.messages.states import PAUSE
from stillhere.tasks.messages.states import TABLES as MESSAGES
from stillhere.tasks.operations.runs import issued
from stillhere.tasks.outreach import contacts
from stillhere.tasks.warehouse import Warehouse, contents, copies, forgotten, migrations
from stillhere.tasks.warehouse.database import FILE_NAME
from stillhere.tasks.warehouse.state import recall, remember

_WEEKS = "published.outreach_weeks"
_OF_A_LIST = (_WEEKS, "published.outreach_list", "published.enrolment_checks", "trial_entries")
# What a night wrote under its own date, beside its scores.
_OF_A_NIGHT = ("published.outreach_reasons", "published.outreach_caseloads", "decisions")
_SCORES = (*issued.OF_COURSES, *issued.OF_RETURNS)
_CONTACTS = ("contact_history", "published.outreach_contacts")
_SETTINGS = "published.run_settings"
_WHOLE = (*_OF_A_LIST, *MESSAGES, *_CONTACTS, issued.DATES, issued.REPLACED, _SETTINGS)

Tables = dict[str, pl.DataFrame]


def carry_over(ctx: Context, replaced: Path | None, *, had_store: bool) -> bool:
    """From the old warehouse, and then from published/, which has most of the same.

    A lost or damaged warehouse is the usual reason to restore. After a restore that was cut off,
    the old one is only the backup again. It returns whether either could be read.
    """
    sent: list[pl.DataFrame] = []
    was_read = False
    for path in filter(None, [replaced, ctx.settings.published_dir / FILE_NAME]):
        later: Tables = {}
        with suppress(StillhereError, duckdb.Error), _opened(path) as old:
            later = _read(ctx, old)
            if path == replaced and (pause := recall(old, PAUSE)):
                remember(ctx.db, PAUSE, pause)
        was_read |= bool(later)
        if _WEEKS in later:
            _put_back_lists(ctx, later)
        if issued.DATES in later:
            _put_back_scores(ctx, later)
        contacts.carry_over(ctx, *map(later.get, _CONTACTS))
        own = [later[table] for table in MESSAGES if table in later]
        sent = max(sent, own, key=lambda tables: (len(tables), sum(map(len, tables))))
    messages.carry_over(ctx, sent, had_store=had_store)
    if not ctx.settings.report.titles:
        ctx.db.execute("history/untitle")
    return was_read


@contextmanager
def _opened(path: Path) -> Iterator[Warehouse]:
    """A warehouse that an earlier release left is read through an upgraded copy."""
    with contents.opened(path, read_only=True) as db:
        if not 0 < migrations.stored_version(db.connection) < migrations.latest_version():
            yield db
            return
    with scratch_folder() as folder:
        (copy := Path(folder, "warehouse", FILE_NAME)).parent.mkdir()
        copies.copy(path, copy)
        with Warehouse.open(copy) as db:
            yield db


def _read(ctx: Context, old: Warehouse) -> Tables:
    stored = contents.tables(old)
    gone = set(forgotten.stored(ctx.db).filter(pl.col("source").is_null())["digest"])

    def read(tables: tuple[str, ...], days: list[object] | None = None) -> Tables:
        found = {}
        for table in tables:
            # The published file has its tables in the schema main.
            names = [table, f"main.{table.removeprefix('published.')}"]
            if name := next((each for each in names if each in stored), None):
                if days is None:
                    rows = old.connection.table(name).pl()
                else:
                    rows = old.query("maintenance/of_days", table=name, days=days)
                found[table] = forgotten.without(rows, gone)
        return found

    later = read(_WHOLE)
    if issued.DATES in later:
        own = ctx.db.connection.table(issued.DATES).pl()
        later[issued.DATES] = later[issued.DATES].join(own, ["as_of", "run_id"], how="anti")
        dated = (*_OF_A_NIGHT, *(f"published.{table}" for table in _SCORES))
        later |= read(dated, later[issued.DATES]["as_of"].unique().to_list())
    return later


def _put_back_lists(ctx: Context, later: Tables) -> None:
    db, weeks = ctx.db, ctx.db.connection.table(_WEEKS).pl()
    new = later[_WEEKS].remove("replayed").join(weeks.remove("replayed"), "week_of", how="anti")
    days = pl.concat([new, weeks.join(new, "week_of", how="semi")], how="diagonal").select("as_of")
    for table in _OF_A_LIST:
        rows = later[table].join(new, "as_of", how="semi") if table in later else pl.DataFrame()
        db.replace(table, rows, days)


def _put_back_scores(ctx: Context, later: Tables) -> None:
    """They may be what the restore is to undo, so they come back as rows that it replaced."""
    db, days = ctx.db, later[issued.DATES].select("as_of").unique().sort("as_of")
    db.insert(issued.DATES, later[issued.DATES])
    key = ["as_of", "replaced_by"]
    db.replace(issued.REPLACED, later[issued.REPLACED], later[issued.REPLACED].select(key))
    db.replace(_SETTINGS, later[_SETTINGS], later[_SETTINGS].select("settings_hash"))
    for table in later.keys() & _OF_A_NIGHT:
        db.replace(table, later[table], days)
    for day in days["as_of"]:
        for table in _SCORES:
            issued.keep(ctx, day, table, later[f"published.{table}"].filter(as_of=day))
