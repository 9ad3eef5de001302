"""Each student's own courses, for the page that `stillhere web` shows them."""

from pathlib import Path

import polars as pl
from polars import col

from stillhere.tasks.advising import own_pages
from stillhere.tasks.base.errors import DataError
from stillhere.tasks.delivery.report.published import Published
from stillhere.tasks.delivery.report.students import directory, work
from stillhere.tasks.delivery.report.students.load import KEY, Students
from stillhere.tasks.scoring.metrics.fairness import SMALLEST_GROUP
from stillhere.tasks.settings import Settings

_WEEKS = 6


def write(settings: Settings, published: Published, students: Students, root: Path) -> None:
    ids, enrolled = published.rows("students/ids"), students.enrolments.filter("enrolled")
    # Anyone else's activity cannot be seen, and would count as none.
    seen = enrolled.filter(col("status").is_in(["scored", "has_result"])).select(KEY)
    weeks = published.rows(
        "students/own_weeks", enrolled=seen, ids=ids, weeks=_WEEKS, smallest=SMALLEST_GROUP
    )
    courses = (
        enrolled.select(*KEY, "title", "scored_on")
        .join(weeks, KEY, how="left")
        .join(work.pieces(enrolled), KEY, how="left")
        .sort(KEY)
        .group_by("student_id")
        .agg(courses=pl.struct(pl.exclude("student_id")))
    )
    people = students.people.select("student_id")
    try:
        logins = directory.to_write_to(settings, people["student_id"]).select("student_id", "login")
    except DataError:
        # The report's own notice names the fault.
        logins = people.with_columns(login=pl.lit(None, pl.String))
    every_id = ids.group_by(own="newest_id").agg(ids="student_id")
    own_pages.save(
        root,
        people.join(logins, "student_id", how="left")
        .join(courses, "student_id", how="left")
        .join(published.rows("students/switched_off", ids=ids), "student_id", how="left")
        .join(every_id, left_on="student_id", right_on="own", how="left")
        .with_columns(
            col("is_off").fill_null(False),
            col("ids").fill_null(pl.concat_list("student_id")),
            col("courses").fill_null([]),
            as_of=published.as_of,
        ),
    )
