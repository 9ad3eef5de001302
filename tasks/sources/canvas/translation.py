"""From the copies of Canvas's tables to staged rows."""

from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from stillhere.tasks.sources.canvas.copies import Copies
from stillhere.tasks.sources.present_state import PresentState

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake


def translate(intake: "Intake", copies: Copies) -> None:
    """The first read after release 0.2.0 also puts right what that release misread."""
    is_upgrade = intake.has_older_rows
    last_reads = intake.memory.courses_read_at.items() if is_upgrade else ()
    misread_until = pl.DataFrame(
        [(course, last) for course, (_, last) in last_reads],
        {"lms_course_id": pl.String, "read_at": pl.Int64},
        orient="row",
    )
    read_at = copies.translated("newest").pl().item()
    copies.values |= {"is_upgrade": is_upgrade, "misread_until": misread_until, "read_at": read_at}
    for name in ("calendars", "sections", "lms_courses", "pieces", "stays", "spells", "verdicts"):
        copies.derive(name)

    courses = copies.tables["canvas_lms_courses"].order("ALL").pl()
    links = courses.select(lms_course_id="parent", child_course_id="lms_course_id").drop_nulls()
    intake.add("lms_courses", courses.drop("parent"))
    intake.add("lms_links", links)
    intake.add("lms_users", copies.translated("lms_users").pl())
    intake.add_titles(copies.translated("titles"))
    if is_upgrade:
        dates = copies.translated("misread/dates").pl()
        intake.corrections.append(
            partial(intake.db.execute, "history/redate_courses", dates=dates, source=intake.name)
        )

    state = PresentState(intake, courses["lms_course_id"], read_at)
    for name in ("lms_enrolments", "assessments", "submissions", "marks"):
        stated = copies.translated(name)
        if is_upgrade:
            state.discard(name, copies.translated(f"misread/{name}", stated=stated).pl())
        state.add(name, stated)
