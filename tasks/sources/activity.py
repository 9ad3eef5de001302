"""Staging events that name their student directly, and may have no id."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated

import polars as pl
from duckdb import ColumnExpression, ConstantExpression, DuckDBPyRelation, FunctionExpression
from pydantic import Field, StringConstraints

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.ingest import ids
from stillhere.tasks.sources.distinct import each_once

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

Signal = Annotated[
    str,
    StringConstraints(to_lower=True, pattern=r"^\w[\w -]{0,39}$"),
    Field(
        description="What the events show: lms, or attendance, video, library or any other name."
    ),
]
# More would be sorted on disk, and stored with their times too mixed for a query to skip any.
ROWS_AT_ONCE = 1_000_000
# The words that give away a kind of event, from the most telling.
_KINDS = {
    "quiz": r"quiz|assessment|exam|\b(test|sam)\b|attempt|question",
    "assignment": r"assign|\basn\b|dropbox|submi|workshop",
    "forum": r"forum|discuss|\bpost|chat|wiki|glossary",
    "home": r"home|^course([\W_]?(access|view|viewed|page))?$",
    "content": r"content|resource|page|file|video|media|lesson|book|module|link|url|folder|scorm",
}
# Events before they have ids. is_absent is true where a register says so.
_READ_EVENTS = """
    SELECT file, row, problem, lms_course_id, lms_user_id, occurred_at, event_name, kind, label,
        object_id, clicks, staff_only, NULL::VARCHAR AS key, NULL::BOOLEAN AS is_absent
    FROM staged.events LIMIT 0"""


def kind_of(labels: pl.Series) -> pl.Series:
    """Which of the staged kinds a platform's own word for an event suggests."""
    words = pl.first().str.to_lowercase()
    kinds = [pl.when(words.str.contains(hint)).then(pl.lit(kind)) for kind, hint in _KINDS.items()]
    found = each_once(labels.to_frame(), lambda few: few.select(pl.coalesce(kinds)))
    return found.to_series().fill_null("other")


def plain_name(label: pl.Expr) -> pl.Expr:
    """A label that looks like a program's name for an event. Any other may have been typed."""
    return label.str.extract(r"^([A-Za-z][\w.:-]{0,49})$")


def stage_courses(intake: "Intake", rows: pl.DataFrame) -> None:
    """Stage the courses that rows name, each under one spelling of its code."""
    intake.add("lms_courses", rows.group_by("lms_course_id").agg(pl.min("code")).sort(pl.all()))


def stage_events(
    intake: "Intake",
    batches: Iterable[pl.DataFrame],
    ignored: Sequence[str] = (),
    *,
    has_several_files: bool = False,
) -> None:
    """Stage what is new in these rows, and their courses.

    They have the columns of `_READ_EVENTS`, and `code` for their course. Rows with an
    `ignored` label are kept apart, in case that setting is corrected.
    """
    db, rows = intake.db, 0
    courses, has_absences = [], False
    with db.temporary("read_events", db.connection.sql(_READ_EVENTS)) as read:
        for batch in batches:
            hashed = batch.with_columns(intake.hash_ids(batch["lms_user_id"]))
            rows += db.insert(read.alias, ids.refuse_personal(hashed, "lms_user_id").drop("code"))
            intake.file_rows.update(dict(batch["file"].value_counts().rows()))
            has_absences |= "is_absent" in batch.columns and batch["is_absent"].any()
            good = batch.filter(pl.col("problem").is_null())
            if ignored:
                good = good.remove(pl.col("label").is_in(ignored))
            courses.append(good.select("lms_course_id", "code").drop_nulls().unique())
        if not rows:
            return
        source, ignored = intake.source, list(ignored)
        if has_absences:
            intake.add(
                "events",
                db.query(
                    "sources/corrected_events", read_events=read, source=source, ignored=ignored
                ),
            )
            _report_other_sessions(intake, read)
        if has_several_files:
            _report_disagreement(intake, db.query("sources/disagreeing_files", read_events=read))
        voids = intake.rows_added["events"]
        for period in _periods(read, rows):
            unseen = db.relation(
                "sources/unseen_events",
                period=period,
                source=source,
                ignored=ignored,
                has_several_files=has_several_files,
            )
            intake.add("events", unseen)
    intake.exclude("read before", rows + voids - intake.rows_added["events"])
    stage_courses(intake, pl.concat(courses))


def _periods(read: DuckDBPyRelation, rows: int) -> Iterator[DuckDBPyRelation]:
    """Rows are compared only with others of their second, so any time can part them."""
    shares = [first / rows for first in range(ROWS_AT_ONCE, rows, ROWS_AT_ONCE)]
    time = ColumnExpression("occurred_at")
    ends = FunctionExpression("approx_quantile", time, ConstantExpression(shares).cast("FLOAT[]"))
    cuts = (shares and read.aggregate([ends]).fetchall()[0][0]) or []
    edges = [*map(ConstantExpression, sorted(set(cuts)))]
    yield read.filter(time.isnull() | (time < edges[0])) if edges else read
    yield from (read.filter((time >= start) & (time < end)) for start, end in pairwise(edges))
    yield from (read.filter(time >= last) for last in edges[-1:])


def _report_other_sessions(intake: "Intake", read: DuckDBPyRelation) -> None:
    for file, rows in intake.db.query(
        "sources/other_sessions", read_events=read, source=intake.source
    ).rows():
        message = (
            f"{file} has {rows:,} absences on days when another file has the student present. "
            "They are taken for other sessions. If they are corrections, put the word "
            "corrections in the file's name."
        )
        intake.report(Finding("other_sessions", "warning", message, rows=rows))


def _report_disagreement(intake: "Intake", files: pl.DataFrame) -> None:
    for smaller, larger in files.rows():
        message = (
            f"{smaller} and {larger} give a student different counts for the same time, and only "
            "the larger is used. If they hold different events, tell them apart in a column kind."
        )
        intake.report(Finding("files_disagree", "warning", message))
