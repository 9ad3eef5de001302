"""Telling a registrar's broken file from students who have really gone."""

from datetime import date

import polars as pl

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.findings import Finding, Status
from stillhere.tasks.ingest.acceptances import is_accepted
from stillhere.tasks.ingest.staging import Staging

CHECK = "students_vanished"
ADD_DROP_DAYS = 14
BROKEN_SHARE = 1 / 5
# Two of a seminar's eight can really leave on the same day.
BROKEN_STUDENTS = 3


def enforce(staged: Staging, vanished: pl.DataFrame, as_of: date) -> None:
    ctx = staged.ctx
    courses = ctx.db.connection.table("courses").pl()
    failures = []
    for row in vanished.join(courses, on="course_id", maintain_order="left").iter_rows(named=True):
        # An extract that is read again was compared with the one before it when it first came.
        if staged.intakes[row["source"]].is_reread(row["file"]) and not row["against_stored"]:
            continue
        message = (
            f"{row['file']} (source {row['source']}, extract of {row['extract_date']}) lacks "
            f"{row['vanished']:,} of the {row['students']:,} students of {row['course_id']} "
            "that the extract before it had."
        )
        broken = (
            row["vanished"] >= max(BROKEN_STUDENTS, BROKEN_SHARE * row["students"])
            and (row["extract_date"] - row["start_date"]).days >= ADD_DROP_DAYS
        )
        status: Status = "info"
        if broken:
            status = "accepted" if is_accepted(ctx.db, CHECK, row["source"], as_of) else "failed"
        if status == "failed":
            failures.append(message)
        ctx.report(
            Finding(CHECK, status, message, row["source"], row["course_id"], row["vanished"])
        )
    if failures:
        raise DataError(
            f"The check {CHECK} failed, so nothing was loaded. {' '.join(failures[:3])} Export the "
            f"file again or, if they have really gone, do "
            f"`stillhere accept {CHECK} --as-of {as_of}`."
        )
