"""Adding the rows that passed the gate to the warehouse's history."""

import hashlib
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date

import polars as pl

from stillhere import sql
from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context
from stillhere.tasks.ingest import ids, titles
from stillhere.tasks.ingest.intake import Intake
from stillhere.tasks.ingest.staging import Staging
from stillhere.tasks.settings.source import Bearing
from stillhere.tasks.warehouse import Warehouse, forgotten, ledger, results
from stillhere.tasks.warehouse.state import recall, remember

RECORDS_AT_ONCE = 1_000_000
MAX_SERIAL_SPAN = 2**29
_MENDS = {Bearing.ACCOUNT_IDS: "blank_student_ids", Bearing.COURSE_CODES: "recode_courses"}


@dataclass(frozen=True)
class Arrivals:
    """What a run added."""

    any_rows: bool
    # For each source with events that are new, gone or read in a new way, the time of the earliest.
    earliest_event: dict[str, int]


def drop_unwanted(
    staged: Staging, persons: list[list[str]], student_crosswalk: pl.DataFrame
) -> None:
    """Keep out anonymous answers, and what was deleted on purpose, given each person's ids."""
    db, sources = staged.ctx.db, staged.ctx.settings.sources
    with _counted_as(staged, "anonymous answer"):
        staged.anonymous_events = db.query("ingest/anonymous_events")
        db.execute("ingest/drop_anonymous")
    forgotten.recall(db, staged.ctx.settings)
    if db.has_rows("forgotten"):
        gone = set(forgotten.stored(db).filter(pl.col("source").is_null())["digest"])
        other_ids = [each for own in persons if gone & set(map(_digest, own)) for each in own]
        reused = db.query("ingest/reused_accounts", tonight=_tonight(staged))
        with _counted_as(staged, "forgotten student"):
            db.execute(
                "ingest/drop_forgotten",
                reused=reused,
                other_ids=other_ids,
                student_crosswalk=student_crosswalk,
                crosswalk=forgotten.CROSSWALK,
                with_moodle_ids=[name for name in sources if sources[name].has_moodle_ids],
            )
    for intake in staged.intakes.values():
        if intake.memory.retracted:
            with _counted_as(staged, "retracted"):
                _drop_retracted(intake)
    if db.has_rows("pruned_courses"):
        with _counted_as(staged, "past retention"):
            db.execute("ingest/drop_pruned_courses", layer="staged")
            db.delete("staged.attributes", db.query("core/pruned_until").select("course_id"))


def _drop_retracted(intake: Intake) -> None:
    """An extract that was retracted stays out, until a new or changed file gives its date."""
    files = intake.db.query("ingest/extract_files", source=intake.name).rows()
    intake.memory.retracted -= {day for day, file in files if not intake.files.is_reread(file)}
    extracts = pl.DataFrame(
        {"extract_date": pl.Series(list(intake.memory.retracted), dtype=pl.Date)}
    )
    intake.db.delete("staged.records", extracts.with_columns(source=pl.lit(intake.name)))


def _digest(student_id: str) -> str:
    return hashlib.sha256(student_id.encode()).hexdigest()


@contextmanager
def _counted_as(staged: Staging, reason: str) -> Iterator[None]:
    """Count the staged rows that the block deletes as excluded."""
    before = staged.ctx.db.query("ingest/rows_read")
    yield
    left = {row[:2]: row[2] for row in staged.ctx.db.query("ingest/rows_read").rows()}
    for source, table, rows, _ in before.rows():
        staged.intakes[source].exclude(reason, rows - left.get((source, table), 0), table)


def store(staged: Staging, as_of: date) -> Arrivals:
    ctx, db = staged.ctx, staged.ctx.db
    # An earlier reader may not have known them for what they are.
    db.delete("history.events", staged.anonymous_events)
    read = db.query("ingest/rows_read")
    revised = _revise(staged)
    new_events = [] if read.is_empty() else _store_rows(staged, read, as_of)
    db.execute("history/drop_unlisted_attributes", listed=ctx.settings.audit.attributes)
    for name, intake in staged.intakes.items():
        source = ctx.settings.sources[name]
        if not source.continuous and intake.rows_added["events"]:
            db.execute("history/downloads", source=name)
        for pieces in intake.translated_pieces:
            ctx.ledger(results.PIECES).record(pieces)
        titles.store(db, name, intake.titles, as_of)
        intake.remember()
    if not ctx.settings.report.titles:
        titles.remove(db)

    _account_for(staged, read, {source: rows for source, rows, _ in new_events})
    earliest = {name: time for name, time in revised.items() if time is not None}
    for name, _, time in new_events:
        earliest[name] = min(time, earliest.get(name, time))
    return Arrivals(bool(revised) or not read.is_empty(), earliest)


def _revise(staged: Staging) -> dict[str, int | None]:
    """Drop the rows that tonight's replace, and bring the others in line with the settings.

    Each source whose rows may have changed gets the earliest time that its events had or have.
    """
    db, revised = staged.ctx.db, {}
    for name, intake in staged.intakes.items():
        source, changes = staged.ctx.settings.sources[name], intake.changes
        # An archive that has not changed was not read.
        is_replaced = intake.replaces_history and bool(intake.rows_added or not source.whole)
        if not (is_replaced or changes.changed or changes.has_new_code):
            continue
        first = db.query("history/first_event", source=name).item()
        if is_replaced:
            db.execute("history/drop_source", source=name)
        for bearing in _MENDS.keys() & changes.changed.values():
            db.execute(f"history/{_MENDS[bearing]}", source=name)
        source.reinterpret(intake)
        for correct in intake.corrections:
            correct()
        if is_replaced or changes.changed:
            times = first, db.query("history/first_event", source=name).item()
            revised[name] = min(filter(None, times), default=None)
    return revised


def _store_rows(staged: Staging, read: pl.DataFrame, as_of: date) -> list[tuple[str, int, int]]:
    """Store the staged rows. Each source with new events gets their number and earliest time."""
    ctx, db = staged.ctx, staged.ctx.db
    for name in read["source"].unique():
        if staged.intakes[name].files.reread and not ctx.settings.sources[name].continuous:
            db.execute("history/drop_misread_events", source=name)

    tonight = _tonight(staged)
    db.insert("history.reads", tonight.with_columns(as_of=as_of))
    if db.has_rows("forgotten"):
        forgotten.store(db, db.query("ingest/reused_accounts", tonight=tonight))
    tables = set(read["table_name"])
    new_events = _store_events(db, tonight).rows() if "events" in tables else []
    if tables & {"assessments", "marks"} and db.query("history/restate").item():
        ledger.outdate(db, results.SCORING)
        ledger.outdate(db, results.REPORT_DETAILS)
    for table in sorted(tables - {"events", "records"}):
        db.execute(f"history/{table}", **sql.pick(f"history/{table}", {"tonight": tonight}))
    parts = math.ceil(read.filter(table_name="records")["rows"].sum() / RECORDS_AT_ONCE)
    for part in range(parts):
        db.execute("history/records", part=part, parts=parts)
    db.execute("ingest/quarantine", run_id=ctx.run_id)
    return new_events


def _tonight(staged: Staging) -> pl.DataFrame:
    db = staged.ctx.db
    newest = [db.query("ingest/newest_event", source=name) for name in staged.intakes]
    return db.query("ingest/reads", stored=pl.concat(newest))


def _store_events(db: Warehouse, tonight: pl.DataFrame) -> pl.DataFrame:
    earliest, latest, low, high = db.query("history/event_span").row(0)
    # A bit per serial number shows that none repeats, where grouping millions would spill to disk.
    is_serial = low is not None and high - low < MAX_SERIAL_SPAN
    may_repeat = not is_serial or db.query("history/repeated_ids", low=low, high=high).item() > 0
    found = db.relation(
        "history/known_events", earliest=earliest, latest=latest, may_repeat=may_repeat
    )
    with db.temporary("known_events", found) as known:
        return db.query("history/events", known_events=known, tonight=tonight)


def refuse_another_hash_key(ctx: Context) -> None:
    """The ids of every source, and all that was published, would stop matching."""
    now = {"hash_key": ids.hash_ids(ctx.settings, pl.Series(["unhashed"])).item()}
    if (before := recall(ctx.db, "read_with")) is None:
        remember(ctx.db, "read_with", now)
    elif before["hash_key"] != now["hash_key"]:
        raise SettingsError(
            f"The ids in {ctx.settings.warehouse_dir} were stored with another hash key, or with "
            "none. Put matching.hash_key_env and its key back as they were, or start in a new "
            "folder."
        )


def _account_for(staged: Staging, read: pl.DataFrame, new_events: dict[str, int]) -> None:
    """Report where this run's rows went. Each table's parts add up to its rows read."""
    counts = {(source, table): rest for source, table, *rest in read.rows()}
    tables = {(name, table) for name, intake in staged.intakes.items() for table in intake.excluded}
    for source, table in sorted(tables | counts.keys()):
        rows, quarantined = counts.get((source, table), (0, 0))
        excluded = staged.intakes[source].excluded[table]
        stored = new_events.get(source, 0) if table == "events" else rows - quarantined
        parts = {
            "read": rows + sum(excluded.values()),
            "stored": stored,
            "already stored": rows - quarantined - stored,
            "quarantined": quarantined,
        } | {f"excluded: {reason}": count for reason, count in excluded.items()}
        for part, count in parts.items():
            if count or part in ("read", "stored"):
                name = f"rows.{table}.{check_name(part)}"
                staged.ctx.report(Finding(name, "info", f"{table}: {part}", source, rows=count))


def check_name(phrase: str) -> str:
    """A phrase as part of a check's name, such as ``excluded.site_event``."""
    return re.sub(r"[^\w.]+", "_", phrase.replace(": ", ".")).strip("_").lower()
