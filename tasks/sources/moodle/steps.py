"""The order in which the files of sql/sources/moodle run, and the tables that each step reads."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from stillhere.tasks.sources.moodle.access import access

# A file's path, or a function of the results so far.
Query = str | Callable[[dict[str, pl.DataFrame]], pl.DataFrame]


@dataclass(frozen=True)
class Step:
    """How the rows for a staged table are made."""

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
        ("work/teams", "work/presses", "work/digests", "changed_pieces", "work/submissions"),
        needs_one_of=WORK,
    ),
    Step(
        "marks",
        (*GRADEBOOK, "assign_grades", "quiz_grades", "assign", "quiz", "user"),
        (
            "marks/mark_items",
            "marks/item_hiding",
            "marks/activity_marks",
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
            "work/group_lists",
            access,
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
