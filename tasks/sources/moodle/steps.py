"""The order in which the files of sql/sources/moodle run, and the tables that each step reads."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    """How the rows for a staged table are made."""

    staged_table: str
    # Moodle's tables. The first stands for them all where a row's origin is named.
    tables: tuple[str, ...]
    # Each result is a table, named after its file, for the queries after it. The last is staged.
    queries: tuple[str, ...]
    uses_log: bool = True


ROSTER = ("user_enrolments", "enrol", "role_assignments", "context", "role")
EXCEPTIONS = ("assign_user_flags", "assign_overrides", "quiz_overrides", "groups_members")
GRADEBOOK = ("grade_grades", "grade_grades_history", "grade_items")
STEPS = (
    Step("lms_users", ("user",), ("lms_users",), uses_log=False),
    Step("lms_courses", ("course",), ("lms_courses",)),
    Step(
        "lms_enrolments",
        ROSTER,
        (
            "roster/stored_states",
            "roster/roster_events",
            "roster/student_roles",
            "roster/roles_held",
            "roster/role_steps",
            "roster/enrolments_held",
            "roster/roster_time",
            "roster/spells",
            "roster/first_roles",
            "roster/timeline",
            "roster/changes",
        ),
    ),
    Step("lms_links", ("enrol",), ("lms_links",), uses_log=False),
    Step("assessments", ("assign", "quiz", *EXCEPTIONS), ("assessments",)),
    Step("submissions", ("assign_submission", "quiz_attempts", "assign", "quiz"), ("submissions",)),
    Step(
        "marks",
        (*GRADEBOOK, "assign_grades", "quiz_grades", "assign", "quiz"),
        ("marks",),
        uses_log=False,
    ),
    # It reads the marks that the step before has staged.
    Step("assessments", GRADEBOOK, ("graded_items",), uses_log=False),
)
