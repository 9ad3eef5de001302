"""What a site must give before we can stand behind each kind of statement, and what it lacks."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from stillhere.tasks.base.findings import Finding


@dataclass(frozen=True)
class Need:
    # It matters only to a site that gives this table.
    subject: str
    # The tables, each with those of its optional columns that are needed.
    columns: Mapping[str, tuple[str, ...]]
    otherwise: str


_SET_WORK = {
    "course_modules": ("section", "groupingid", "visible", "deletioninprogress", "availability"),
    "course_sections": ("availability", "component", "itemid"),
    "modules": (),
    "groups": (),
    "groups_members": (),
    "groupings_groups": (),
    "grade_items": (),
    "grade_grades": ("excluded",),
}
_TEAMS = (
    *("teamsubmission", "teamsubmissiongroupingid", "requireallteammemberssubmit"),
    "preventsubmissionnotingroup",
)
ASSIGNMENTS = Need(
    "assign",
    _SET_WORK
    | {
        "assign": ("nosubmissions", *_TEAMS),
        "assign_submission": ("groupid",),
        "assign_overrides": ("userid", "groupid", "sortorder", "duedate"),
        "assign_user_flags": ("extensionduedate",),
        "groups": ("participation",),
        "course": ("relativedatesmode",),
    },
    "no assignment is reported as missed or late",
)
QUIZZES = Need(
    "quiz",
    _SET_WORK
    | {
        "quiz": ("duedate",),
        "quiz_attempts": (),
        "quiz_overrides": ("userid", "groupid", "duedate", "timeclose"),
    },
    "no quiz is reported as missed or late",
)
RESTRICTIONS = Need(
    "course_modules",
    {table: _SET_WORK[table] for table in ("course_modules", "course_sections", "modules")},
    "a title is kept only once half the class has done the work",
)
RELEASES = Need(
    "grade_items",
    {"grade_items": ("hidden",), "grade_grades": ("hidden",)},
    "no mark is quoted, since it may be hidden from the student",
)
SUSPENSIONS = Need(
    "user_enrolments",
    {"user": ("suspended", "auth", "timemodified")},
    "suspended accounts are ranked",
)
NEEDS = (
    ASSIGNMENTS,
    QUIZZES,
    RELEASES,
    SUSPENSIONS,
    Need(
        "grade_grades_history",
        {
            "assign": ("blindmarking", "markingworkflow"),
            "grade_items": ("timemodified",),
            "grade_items_history": ("hidden", "timemodified"),
            "grade_grades_history": ("hidden",),
        },
        "a mark that was once hidden may be dated too early",
    ),
    Need(
        "role_assignments",
        {"context": ("path",), "course": ("timecreated",)},
        "roles in categories and default end dates may be misread",
    ),
)
# Older Moodles do not have these, so they are needed only from a site that is known to have them.
# Those of each line came together.
NEWER_COLUMNS = (
    (("quiz", "duedate"), ("quiz_overrides", "duedate")),
    (("groups", "participation"),),
    (("course_sections", "component"), ("course_sections", "itemid")),
)


def is_accounted_for(table: str, column: str) -> bool:
    """Whether a column's absence is either reported here or no fault."""
    # Without it, a module's earlier hand-ins show whether it takes late work.
    is_spare = (table, column) == ("assign", "cutoffdate")
    return is_spare or any(column in need.columns.get(table, ()) for need in NEEDS)


@dataclass(frozen=True)
class Given:
    """The tables that a site gives, and the columns that each was last found to lack."""

    tables: Collection[str]
    lacking: Mapping[str, Collection[str]]
    # The newer columns that it is known to have and not give, each with its table.
    withheld: Collection[tuple[str, str]] = ()

    def meets(self, need: Need) -> bool:
        return not self._shortfall(need)

    def warning(self, prefix: str) -> Finding | None:
        unmet = [need for need in NEEDS if need.subject in self.tables and not self.meets(need)]
        if not unmet:
            return None
        wanted = defaultdict[str, set[str]](set)
        for need in unmet:
            for table, columns in self._shortfall(need).items():
                wanted[table].update(columns)
        listed = ", ".join(
            prefix + table + (f" ({', '.join(sorted(columns))})" if columns else "")
            for table, columns in sorted(wanted.items())
        )
        message = (
            f"Grant or export more of Moodle, as docs/reference/moodle.md shows: {listed}. "
            f"Until then, {'; '.join(need.otherwise for need in unmet)}."
        )
        return Finding("moodle_incomplete", "warning", message)

    def _shortfall(self, need: Need) -> dict[str, list[str]]:
        """The absent tables, with no columns, and the given ones with the columns they lack."""
        short: dict[str, list[str]] = {}
        for table, columns in need.columns.items():
            if table not in self.tables:
                short[table] = []
            elif absent := [name for name in columns if self._lacks(table, name)]:
                short[table] = absent
        return short

    def _lacks(self, table: str, column: str) -> bool:
        if column not in self.lacking.get(table, ()):
            return False
        together = next((each for each in NEWER_COLUMNS if (table, column) in each), ())
        return not together or any(
            (its, name) in self.withheld or name not in self.lacking.get(its, [name])
            for its, name in together
        )
