"""From a Moodle site to staged rows: the log first, then what its other tables say."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.sources.moodle.log import UNNAMED_COURSE, stage_log
from stillhere.tasks.sources.moodle.site import Site
from stillhere.tasks.sources.moodle.tables import Copies

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake


@dataclass(frozen=True)
class Step:
    """Rows for a staged table, made by a file in sql/sources/moodle."""

    staged_table: str
    # The first one stands for them all where a row's origin is named.
    tables: tuple[str, ...]
    uses_log: bool = True
    # The file, if it does not bear the staged table's name.
    query: str | None = None


ROSTER = ("user_enrolments", "enrol", "role_assignments", "context", "role")
EXCEPTIONS = ("assign_user_flags", "assign_overrides", "quiz_overrides", "groups_members")
GRADEBOOK = ("grade_grades", "grade_grades_history", "grade_items")
STEPS = (
    Step("lms_users", ("user",), uses_log=False),
    Step("lms_courses", ("course",)),
    Step("lms_enrolments", ROSTER),
    Step("lms_links", ("enrol",), uses_log=False),
    Step("assessments", ("assign", "quiz", *EXCEPTIONS)),
    Step("submissions", ("assign_submission", "quiz_attempts", "assign", "quiz")),
    Step("marks", (*GRADEBOOK, "assign_grades", "quiz_grades", "assign", "quiz"), uses_log=False),
    Step("assessments", GRADEBOOK, uses_log=False, query="graded_items"),
)


def translate(intake: "Intake", site: Site, course_id: str | None = None) -> None:
    db = intake.db
    db.execute("sources/moodle/cells", timezone=intake.settings.timezone)
    # In this order, a change made during the read is in the tables now and in the log next time.
    stage_log(intake, site, course_id)
    span = db.query("sources/moodle/log_span", source=intake.name, today=intake.today)
    log_grew = span["rows_added"].item() > 0

    copies = Copies(intake, site)
    given = [name for name in copies.names if site.has(name)]
    changed = {name for name in given if site.changed(name)}
    if intake.state.get("course_id") != course_id:
        intake.state["course_id"] = course_id
        changed.add("course")
    for step in STEPS:
        if changed.isdisjoint(step.tables) and not (step.uses_log and log_grew):
            continue
        for name in step.tables:
            copies.fill(name, step.staged_table)
        rows = db.query(
            f"sources/moodle/{step.query or step.staged_table}",
            source=intake.name,
            given=given,
            course_id=course_id,
            unnamed_course=UNNAMED_COURSE,
            tells_by_name=copies.tells_by_name,
            has_registrar=intake.has_registrar,
            by_id=not intake.has_registrar or intake.settings.matching.user_field == "id",
            # Only a fresh and sound roster shows, by a row's absence, that a student has left.
            whole=not changed.isdisjoint(ROSTER) and copies.with_bad_rows.isdisjoint(ROSTER),
            **span.row(0, named=True),
        )
        if course_id and step.staged_table == "lms_courses" and "course" not in given:
            _refuse_several_courses(intake.name, rows["lms_course_id"])
        intake.add(step.staged_table, rows.with_columns(file=pl.lit(site.prefix + step.tables[0])))
    # The copies may hold e-mail addresses, and they take up memory.
    copies.clear()

    if absent := [site.prefix + name for name in copies.names if name not in given]:
        message = f"These tables are not given, so what they hold is not used: {', '.join(absent)}."
        intake.report(Finding("moodle_tables_absent", "info", message))


def _refuse_several_courses(source: str, lms_course_ids: pl.Series) -> None:
    ids = sorted(set(lms_course_ids) - {UNNAMED_COURSE})
    if len(ids) > 1:
        raise SettingsError(
            f"The log of source {source} has several courses, such as {ids[0]} and {ids[1]}, so "
            "course_id cannot name them; remove it, and either export the course table or pair "
            "Moodle's course ids with the registrar's codes in a crosswalk under [matching]."
        )
