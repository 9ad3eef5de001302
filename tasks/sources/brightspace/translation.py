"""From the sets that say how things stand to staged courses, accounts, rolls, work and marks."""

from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import polars as pl
from duckdb import DuckDBPyRelation

from stillhere import sql
from stillhere.tasks.base.findings import Finding, name_some
from stillhere.tasks.ingest import renames
from stillhere.tasks.sources.brightspace import cells, files, roles
from stillhere.tasks.sources.brightspace.data_sets import STATES
from stillhere.tasks.sources.present_state import PresentState
from stillhere.tasks.warehouse.database import Rows

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

# A file of one of these that was cut off would make students seem absent or behind.
_COUNTED = ("users", "units", "submissions", "attempts", "results")


class Translation:
    """Its tables are temporary, since they may hold e-mail addresses, and take up memory."""

    def __init__(
        self, intake: "Intake", stack: ExitStack, found: files.Found, user_field: str
    ) -> None:
        self._intake, self._stack, self._found = intake, stack, found
        self._is_first = not intake.memory.courses_read_at
        self._inputs: dict[str, Any] = {"source": intake.source, "today": intake.today}
        self._inputs["timezone"] = zone = intake.settings.timezone
        newest_day = self._rows("newest_day").pl().item()
        self._deliveries, self._incomplete = files.deliveries(intake, found, newest_day)
        self._read_at = max([files.end_of(newest_day, zone), *self._deliveries["seen_at"]])
        for name in STATES:
            self._copy(name, user_field)

    def stage(self, student_roles: list[str] | None) -> None:
        intake = self._intake
        courses = self._keep("courses", self._rows("lms_courses", is_whole=self._is_whole("units")))
        merged = self._keep("merged", self._rows("merged"))
        if intake.has_registrar:
            intake.add("lms_courses", courses)
            intake.add("lms_links", merged.select("file, row, lms_course_id, child_course_id"))
        else:
            # Only a registrar keeps a merged course's students apart from the others.
            emptied = merged.select("child_course_id AS lms_course_id")
            intake.add("lms_courses", courses.join(emptied, "lms_course_id", "anti"))
        are_all_wanted = self._is_whole("users") or intake.differs("user_field")
        intake.add("lms_users", self._rows("lms_users", is_whole=are_all_wanted).pl())

        for name in ("rolls", "grades", "pieces", "owners"):
            self._keep(name, self._rows(name))
        in_use = self._rows("roles_in_use").pl()
        self._inputs["student_roles"] = roles.of_students(intake, in_use, student_roles)
        course_ids = courses.select("lms_course_id").pl().to_series()
        state = PresentState(intake, course_ids, self._read_at, is_whole=not self._incomplete)
        for name in ("lms_enrolments", "assessments", "submissions"):
            state.add(name, self._rows(name))
        if self._is_first:
            self._take_over()
        state.add("marks", self._rows("marks"))
        intake.add_titles(self._rows("titles"))
        self._warn()

    def _rows(self, name: str, **more: Any) -> DuckDBPyRelation:
        """Run a file of sql/sources/brightspace on the inputs that it takes."""
        query = f"sources/brightspace/{name}"
        return self._intake.db.relation(query, **sql.pick(query, self._inputs | more))

    def _keep(self, name: str, rows: Rows) -> DuckDBPyRelation:
        table = self._stack.enter_context(self._intake.db.temporary(f"d2l_{name}", rows))
        self._inputs[table.alias] = table
        return table

    def _is_whole(self, name: str) -> bool:
        return name not in self._incomplete

    def _copy(self, name: str, user_field: str) -> None:
        """Keep every version of a set's good rows, and stage its bad ones for quarantine."""
        intake, data_set = self._intake, STATES[name]
        with intake.db.temporary("d2l_cells", cells.no_rows(intake, data_set)) as read:
            for file, path in self._found.get(name, {}).items():
                with cells.scan(intake, data_set, file, path, user_field) as rows:
                    intake.file_rows[file] = intake.db.insert(read.alias, rows)
            if name in self._found:
                bad = read.filter("problem IS NOT NULL").select("file, row, problem")
                intake.add(data_set.staged, bad)
            versions = self._keep(
                name, self._rows("versions", d2l_cells=read, deliveries=self._deliveries)
            )
        if name in _COUNTED and name in self._found and self._is_whole(name):
            course = "OrgUnitId" if "OrgUnitId" in versions.columns else "NULL"
            latest = versions.filter("is_latest").select(course).pl().to_series()
            intake.whole_table(data_set.title, latest.to_frame("lms_course_id"))

    def _take_over(self) -> None:
        """Copy what a site's own queries had stored from these sets, and the files now lack."""
        intake = self._intake
        earlier = self._rows("earlier/rows", former=renames.former_kind(intake.name))
        with intake.db.temporary("d2l_earlier", earlier) as rows:
            if not len(rows):
                return
            deleted = rows.filter("account IS NULL").select("student_id").distinct().pl()
            # Their ids are hashed already, if the settings ask for that.
            accounts = deleted.with_columns(
                lms_user_id=pl.format("former:{}", "student_id"), source=pl.lit(intake.source)
            )
            intake.db.insert("staged.lms_users", accounts)
            for table in ("events", "submissions", "marks"):
                intake.add(table, self._rows(f"earlier/{table}", d2l_earlier=rows))

    def _warn(self) -> None:
        def warn(check: str, message: str) -> None:
            self._intake.report(Finding(f"brightspace_{check}", "warning", message))

        if self._incomplete:
            titles = name_some(STATES[name].title for name in self._incomplete)
            warn(
                "files_gone",
                f"A file of {titles} has gone or was overwritten, so some changes will show only "
                "with the next full data set. Keep each file, under a name of its own, until then.",
            )
        own = self._deliveries.filter(
            pl.col("file").is_in(list(self._found.get("submissions", ())))
        )
        delivered_at = max(own["seen_at"], default=0)
        passed = self._rows("unseen_deadlines", delivered_at=delivered_at, read_at=self._read_at)
        if count := passed.pl().item():
            warn(
                "submissions_old",
                f"Deadlines that have passed since the newest file of Assignment Submissions: "
                f"{count:,}. That work seems missed until you download the set again.",
            )
        if "enrolments" in self._found and "moves" not in self._found:
            warn(
                "no_withdrawals",
                "User Enrollments does not show who has left; add Enrollments and Withdrawals.",
            )
