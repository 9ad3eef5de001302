"""Each enrolment's activity, risk by week and work, which are most of what a report costs.

Those of finished courses seldom change, so one report keeps them for the next. Each is kept with a
digest of all that it was made from, and is made again when that differs.
"""

from contextlib import suppress
from pathlib import Path

import polars as pl
from polars import col
from polars.exceptions import PanicException, PolarsError

from stillhere.tasks.base.files import replacing
from stillhere.tasks.base.version import TABLE_LIBRARIES, code_digest
from stillhere.tasks.delivery.report.published import Published
from stillhere.tasks.delivery.report.students import activity, work

_CODE = ("tasks/delivery/report/students", "sql/report")
_KEY = ["course_id", "student_id", "digest"]
_DETAILS = ["activity", "scored_days", "risks", "due_next", "work"]
_LINE = ["course_id", "start_date", "seen_until", "enrolled_on", "work_missed"]


def add(
    published: Published,
    enrolments: pl.DataFrame,
    ids: pl.DataFrame,
    dates: pl.DataFrame,
    store: Path,
) -> pl.DataFrame:
    """The enrolments, which must be in order of course, with their details."""
    wanted = _with_digests(published, enrolments, ids, dates).with_row_index("place")
    stored = _read(store, wanted.select(_KEY).clear())
    kept = wanted.filter(~col("is_running")).select("place", *_KEY).join(stored, _KEY)
    missing = wanted.filter(~col("place").is_in(kept["place"].implode()))
    details = _make(published, missing, ids, dates).select("place", *_DETAILS)
    if len(kept):
        details = details.vstack(kept.drop(_KEY))
    whole = enrolments.hstack(details.sort("place").drop("place"))
    if len(kept) < len(stored) or not missing["is_running"].all():
        finished = whole.with_columns(wanted["digest"]).filter(~col("is_running"))
        _write(finished.select(*_KEY, *_DETAILS), store)
    return whole


def _with_digests(
    published: Published, enrolments: pl.DataFrame, ids: pl.DataFrame, dates: pl.DataFrame
) -> pl.DataFrame:
    courses = published.rows("students/digests", weekly_dates=dates)
    every_id = ids.group_by(student_id="newest_id").agg(ids=col("student_id").str.join("\n"))
    code = pl.lit(code_digest(_CODE, TABLE_LIBRARIES)).alias("code")
    return (
        enrolments.select(*_LINE, "student_id", "is_running")
        .join(courses, "course_id", how="left", maintain_order="left")
        .join(every_id, "student_id", how="left", maintain_order="left")
        .with_columns(digest=pl.struct(*_LINE, "digest", "ids", code).hash())
    )


def _make(
    published: Published, enrolments: pl.DataFrame, ids: pl.DataFrame, dates: pl.DataFrame
) -> pl.DataFrame:
    enrolments = enrolments.with_row_index("line")
    lines = _under_every_id(enrolments, ids)
    dates = dates.join(enrolments, "course_id", how="semi")
    enrolments = enrolments.with_columns(activity=activity.encode(published, enrolments, lines))
    for details in (
        published.rows("students/risks", lines=lines, weekly_dates=dates),
        work.encode(published, lines),
    ):
        enrolments = enrolments.join(details, "line", how="left")
    return enrolments


def _under_every_id(enrolments: pl.DataFrame, ids: pl.DataFrame) -> pl.DataFrame:
    """Published rows keep the id that a student had when they were written."""
    used = pl.coalesce("student_id", "newest_id")
    return (
        enrolments.select("line", *_LINE, newest_id="student_id")
        .join(ids, "newest_id", how="left")
        .select("line", *_LINE, student_id=used, is_newest_id=used == col("newest_id"))
    )


def _read(store: Path, nothing: pl.DataFrame) -> pl.DataFrame:
    with suppress(OSError, PolarsError, PanicException):
        return pl.read_parquet(store.read_bytes(), columns=[*_KEY, *_DETAILS])
    return nothing


def _write(details: pl.DataFrame, store: Path) -> None:
    with replacing(store) as draft, draft.open("wb") as file:
        details.write_parquet(file, compression_level=1, statistics=False)
