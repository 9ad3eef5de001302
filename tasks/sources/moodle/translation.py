"""From a Moodle site to staged rows: the log first, then what its other tables say."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import polars as pl

from stillhere import sql
from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.settings.source import Bearing
from stillhere.tasks.sources.moodle import needs
from stillhere.tasks.sources.moodle.access import access
from stillhere.tasks.sources.moodle.log import UNNAMED_COURSE, stage_log
from stillhere.tasks.sources.moodle.site import Site
from stillhere.tasks.sources.moodle.tables import NAMES, Copies
from stillhere.tasks.sources.moodle.whole_tables import hand_over
from stillhere.tasks.warehouse import results
from stillhere.tasks.warehouse.ledger import Ledger

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

ID_REMEDY = (
    "The registrar's id is looked for in Moodle's field {matching.user_field}; if it is in "
    "another, set user_field under [matching]"
)
USES = {
    "timezone": Bearing.MENDED,
    "has_registrar": Bearing.MENDED,
    "student_id_field": Bearing.ACCOUNT_IDS,
    "matching.course_field": Bearing.COURSE_CODES,
}

# A file's path, or a function of the results so far.
Query = str | Callable[[dict[str, pl.DataFrame]], pl.DataFrame]


@dataclass(frozen=True)
class Step:
    """How the rows for a staged table are made, by files of sql/sources/moodle."""

    staged_table: str
    # Moodle's tables. The first stands for them all where a row's origin is named.
    tables: tuple[str, ...]
    # Each result is a table, under its query's name, for the queries after it. The last is staged.
    queries: tuple[Query, ...]
    uses_log: bool = True
    # A site that gives none of these tables has no such rows.
    needs_one_of: tuple[str, ...] = ()


ENROLMENTS = ("user_enrolments", "enrol")
ROSTER = (*ENROLMENTS, "role_assignments", "context", "role")
GROUPS = ("groups", "groups_members", "groupings_groups")
EXCEPTIONS = ("assign_user_flags", "assign_overrides", "quiz_overrides")
COURSE_PAGE = ("course", "course_modules", "course_sections", "modules")
GRADEBOOK = ("grade_grades", "grade_grades_history", "grade_items", "grade_items_history")
WORK = ("assign", "quiz", "grade_items")
STEPS = (
    Step("lms_users", ("user",), ("lms_users",), uses_log=False),
    Step("lms_courses", ("course",), ("lms_courses",)),
    Step(
        "lms_enrolments",
        (*ROSTER, "user"),
        (
            "roster/stored_states",
            "roster/roster_events",
            "roster/student_roles",
            "roster/roles_held",
            "roster/role_steps",
            "roster/suspensions",
            "roster/enrolments_held",
            "roster/roster_time",
            "roster/spells",
            "roster/first_roles",
            "roster/timeline",
            "roster/changes",
        ),
    ),
    Step("lms_links", ("enrol",), ("lms_links",), uses_log=False),
    Step(
        "submissions",
        ("assign_submission", "quiz_attempts", "assign", "quiz", *GROUPS, *ENROLMENTS),
        (
            "work/memberships",
            "work/teams",
            "work/presses",
            "work/digests",
            "changed_pieces",
            "work/submissions",
        ),
        needs_one_of=WORK,
    ),
    Step(
        "marks",
        (*GRADEBOOK, "assign_grades", "quiz_grades", "assign", "quiz", "user", *ENROLMENTS),
        (
            "marks/mark_items",
            "marks/item_hiding",
            "marks/activity_marks",
            "marks/leavers_marks",
            "marks/digests",
            "changed_pieces",
            "marks/given_marks",
            "marks/stored_marks",
            "marks/visible_marks",
        ),
        needs_one_of=WORK,
    ),
    # This reads the marks that the step before has staged.
    Step(
        "assessments",
        ("assign", "quiz", *EXCEPTIONS, *GROUPS, *ENROLMENTS, *COURSE_PAGE, *GRADEBOOK),
        (
            "marks/mark_items",
            "work/pieces",
            "work/restrictions",
            "work/memberships",
            "work/group_lists",
            access,
            "work/titles",
            "work/teams",
            "work/overrides",
            "work/exceptions",
            "work/stored_deadlines",
            "work/deadlines",
            "work/deadline_changes",
        ),
        needs_one_of=WORK,
    ),
)


def translate(intake: "Intake", site: Site, course_id: str | None = None) -> None:
    db = intake.db
    # In this order, a change made during the read is in the tables now and in the log next time.
    stage_log(intake, site, course_id)
    span = db.query("sources/moodle/log/span", source=intake.source, today=intake.today)
    log_grew = span["rows_added"].item() > 0

    given = [name for name in NAMES if site.has(name)]
    changed = {name for name in given if site.changed(name)}
    if intake.differs("course_id"):
        changed.add("course")
    with ExitStack() as stack:
        copies = Copies(intake, site, stack)
        site_gives = needs.Given(given, copies.lacking, site.withheld)
        values = span.row(0, named=True) | {
            "timezone": intake.settings.timezone,
            "knew_suspensions": "user" in copies.lacking and site_gives.meets(needs.SUSPENSIONS),
            "source": intake.source,
            "read_with": intake.read_with,
            "given": given,
            "course_id": course_id,
            "unnamed_course": UNNAMED_COURSE,
            "tells_by_name": copies.tells_by_name,
            "has_registrar": intake.has_registrar,
            "by_id": intake.settings.student_id_field == "id",
        }
        for step in STEPS:
            if changed.isdisjoint(step.tables) and not (step.uses_log and log_grew):
                continue
            for name in step.tables:
                copies.fill(name, step.staged_table)
            if step.needs_one_of and not any(map(site.has, step.needs_one_of)):
                continue
            certainties = _certainties(site_gives, changed, set(copies.bad_rows))
            rows = _rows(intake, step, values | certainties | copies.tables)
            if course_id and step.staged_table == "lms_courses" and "course" not in given:
                _refuse_several_courses(intake.name, rows["lms_course_id"])
            file = pl.lit(site.prefix + step.tables[0])
            intake.add(step.staged_table, rows.with_columns(file=file))
        hand_over(intake, site, copies, span["last_read"].item())

    if warning := site_gives.warning(site.prefix):
        intake.report(warning)
    if absent := [site.prefix + name for name in NAMES if name not in given]:
        message = f"These tables are not given, so what they hold is not used: {', '.join(absent)}."
        intake.report(Finding("moodle_tables_absent", "info", message))


def _certainties(given: needs.Given, changed: set[str], with_bad_rows: set[str]) -> dict[str, Any]:
    """What the queries may conclude from the tables that have been copied."""
    return {
        "knows_assignments": given.meets(needs.ASSIGNMENTS),
        "knows_quizzes": given.meets(needs.QUIZZES),
        "knows_restrictions": given.meets(needs.RESTRICTIONS),
        "knows_releases": given.meets(needs.RELEASES),
        # Only a sound table shows, by a row's absence, that the row was deleted.
        "sound": [name for name in given.tables if name not in with_bad_rows],
        # A roster must be fresh too, since the log may have enrolled students after it was made.
        "roster_is_whole": not changed.isdisjoint(ROSTER) and with_bad_rows.isdisjoint(ROSTER),
    }


def _rows(intake: "Intake", step: Step, values: dict[str, Any]) -> pl.DataFrame:
    values = values | {"staged_table": step.staged_table}
    relations: dict[str, pl.DataFrame] = {}
    for query in step.queries:
        if isinstance(query, str):
            name = f"sources/moodle/{query}"
            rows = intake.db.query(name, **sql.pick(name, values | relations))
            if query == "changed_pieces":
                rows = Ledger(intake.db, results.PIECES).outdated(rows)
            relations[query.rpartition("/")[2]] = rows
        else:
            rows = relations[query.__name__] = query(relations)
    if "titles" in relations:
        intake.add_titles(relations["titles"])
    if "changed_pieces" in relations:
        intake.translated(relations["changed_pieces"], rows)
    return rows


def _refuse_several_courses(source: str, lms_course_ids: pl.Series) -> None:
    ids = sorted(set(lms_course_ids) - {UNNAMED_COURSE})
    if len(ids) > 1:
        raise SettingsError(
            f"The log of source {source} has several courses, such as {ids[0]} and {ids[1]}, so "
            "course_id cannot name them; remove it, and either export the course table or pair "
            "Moodle's course ids with the registrar's codes in a crosswalk under [matching]."
        )
