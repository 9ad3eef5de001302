"""Adding contacts to the history, taking them back, and publishing those that stand."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date

import duckdb
import polars as pl

from stillhere.tasks.advising.store import Store
from stillhere.tasks.base.errors import SettingsError, StillhereError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context
from stillhere.tasks.outreach.contacts.reading import ROWS, Reading, sources
from stillhere.tasks.outreach.typed_ids import recognise
from stillhere.tasks.settings.outreach import WEB
from stillhere.tasks.warehouse.state import recall, remember

_RETRACT = "outreach/contacts/retract"
_FILES = "contact_files"
_ENTRIES = pl.Schema(
    dict.fromkeys(["id", "student_id", "what", "made_by"], pl.String())
    | {"made_on": pl.Date(), "follow_up_on": pl.Date(), "is_undone": pl.Boolean()}
)


def load(ctx: Context, as_of: date) -> None:
    db, named = ctx.db, sources(ctx.settings)
    store = Store(ctx.settings.web_store)
    if not (named or store.exists or db.has_rows("contact_history")):
        return
    earlier = db.run("SELECT coalesce(max(turn), 0) FROM contact_history").fetchall()[0][0]
    _load_entries(ctx, store, as_of)
    before = recall(db, _FILES, {})
    reading = Reading(ctx, as_of, before)
    for name, source in named.items():
        reading.read(name, source)
    meanings = [(name, *each) for name, it in named.items() for each in it.meanings.items()]
    db.execute(
        "outreach/contacts/store_rows",
        given=pl.concat([pl.DataFrame(schema=ROWS), *reading.rows]),
        contents=_texts([(content,) for content in reading.contents], "content"),
        last_night=_texts([(content,) for content in before], "content"),
        meanings=_texts(meanings, "source", "code", "outcome"),
        as_of=as_of,
        earlier=earlier,
        complete=reading.is_complete,
    )
    remember(db, _FILES, reading.files)
    unread = _texts(sorted(reading.unread, key=str), "caseload", "message")
    scope = pl.DataFrame({"as_of": as_of})
    db.replace("published.outreach_unread", unread.join(scope, how="cross"), scope)
    expire(ctx)
    _warn_of_the_unknown(ctx, as_of)


def are_kept(ctx: Context, as_of: date) -> bool:
    """Whether the site records its contacts. If not, everyone listed is taken to be reached."""
    if ctx.settings.contact_sources or ctx.settings.web.issuer:
        return True
    query = "FROM contact_history WHERE source = $web AND contacted_on <= $day LIMIT 1"
    return bool(ctx.db.run(query, web=WEB, day=as_of).fetchall())


def expire(ctx: Context) -> None:
    """Delete what belongs to the courses that retention has deleted, and publish the rest."""
    until, spared = ctx.db.query("outreach/contacts/retention").row(0)
    if until:
        ids = pl.DataFrame({"student_id": spared}, {"student_id": pl.String})
        ctx.db.execute("outreach/contacts/expire", spared=ids, until=until)
        with suppress(StillhereError):
            Store(ctx.settings.web_store).expire(until, spared)
    ctx.db.execute("outreach/contacts/publish")


def retract(ctx: Context, source: str, day: date | None, student_id: str | None) -> pl.DataFrame:
    """Take back a day's contacts, or delete all of a source's. Give a row for each."""
    db = ctx.db
    if source == WEB:
        _load_entries(ctx, Store(ctx.settings.web_store), day)
    if day:
        ids = _every_id(ctx, student_id) if student_id else None
        taken = _returned(db.execute(_RETRACT, source=source, day=day, student_ids=ids))
    else:
        every = "DELETE FROM contact_history WHERE source = $source RETURNING outcome, entry"
        taken = _returned(db.run(every, source=source))
        db.delete("undated_requests", pl.DataFrame({"source": source}))
        remember(db, _FILES, dict.fromkeys(recall(db, _FILES, {})))
    if taken.is_empty():
        raise SettingsError(
            f"Source {source} has no such contact. The table outreach_contacts gives each one's "
            "source, student_id and day, as as_of."
        )
    db.execute("outreach/contacts/publish")
    return taken


def carry_over(ctx: Context, history: pl.DataFrame | None, published: pl.DataFrame | None) -> None:
    """After a restore, put back the later contacts, from whichever of two tables has survived."""
    if history is not None:
        ctx.db.execute("outreach/contacts/carry_over", later=history)
    _load_entries(ctx, Store(ctx.settings.web_store), None)
    if history is None and published is not None and "turn" in published.columns:
        ctx.db.execute("outreach/contacts/recover", later=published)
    expire(ctx)


def _load_entries(ctx: Context, store: Store, as_of: date | None) -> None:
    try:
        entries = store.contacts()
    except StillhereError as error:
        message = f"{error} Until then, the lists know nothing of what is recorded there."
        ctx.report(Finding("contacts", "warning", message, WEB, as_of=as_of))
        return
    columns = {name: [getattr(entry, name) for entry in entries] for name in _ENTRIES}
    rows = pl.DataFrame(columns, _ENTRIES).with_row_index("place")
    ctx.db.execute("outreach/contacts/store_entries", entries=rows)


def _every_id(ctx: Context, typed: str) -> list[str]:
    current = recognise(ctx, pl.DataFrame({"student_id": [typed.strip()]}))["student_id"].item()
    former = ctx.db.query("outreach/current_ids").filter(pl.col("current_id").eq_missing(current))
    return [current or typed, *former["student_id"]]


def _warn_of_the_unknown(ctx: Context, as_of: date) -> None:
    """Those that are still in a file have been reported with their rows."""
    barred = ctx.db.query("outreach/do_not_contact", as_of=as_of)
    left = ctx.db.query("outreach/contacts/left_unknown", barred=barred, as_of=as_of)
    for source, first, count in left.rows():
        message = (
            f"Source {source} had {count:,} contacts with an unknown outcome, from {first} on, "
            "and no list has those students. Map the outcome, record `may be contacted`, or do "
            f"`stillhere retract {source} DATE --student ID`. They are in outreach_contacts."
        )
        ctx.report(Finding("contacts", "warning", message, source, rows=count, as_of=as_of))


def _returned(statement: duckdb.DuckDBPyConnection) -> pl.DataFrame:
    return _texts(statement.fetchall(), "outcome", "entry")


def _texts(rows: Sequence[tuple[str | None, ...]], *names: str) -> pl.DataFrame:
    return pl.DataFrame(rows, dict.fromkeys(names, pl.String), orient="row")
