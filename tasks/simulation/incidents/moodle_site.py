"""What administrators and faults do to a site, and the rows that it leaves in Moodle's tables."""

from datetime import date

import polars as pl
import polars.selectors as cs

from stillhere.tasks.simulation.background import STUDENT_ROLE
from stillhere.tasks.simulation.clock import day_number, midnight
from stillhere.tasks.simulation.events import events, log_table
from stillhere.tasks.simulation.gradebook import DELETED, INSERTED
from stillhere.tasks.simulation.incidents.moodle_rows import (
    APPEND_ONLY,
    GRADE_HISTORY,
    LOG,
    MEMBERSHIP,
    STRUCTURE,
    USER_DATA,
    Tables,
    joined,
    of_courses,
    renumbered,
    split,
    stacked,
    with_entries,
    without,
)
from stillhere.tasks.simulation.roster import ADMIN, SITE_COURSE

# What any platform exports, and Moodle's table for it.
CONTENTS = {
    "accounts": "user",
    "courses": "course",
    "enrolments": "user_enrolments",
    "roles": "role_assignments",
    "assessments": "assign",
    "submissions": "assign_submission",
    "marks": GRADE_HISTORY,
}
_ID, _USER, _TIMES = pl.col("id"), pl.col("userid"), cs.matches("^time(created|modified)$")


class MoodleSite:
    """The tables on some day. A method makes them what they would be, had it been done `on` a day.

    Courses go by their codes and accounts by their students' ids. `before` is the site at the
    end of the day before `on`.
    """

    def __init__(self, tables: Tables) -> None:
        self.tables = {name: rows.cast({cs.integer(): pl.Int64}) for name, rows in tables.items()}

    def copy(self) -> "MoodleSite":
        return MoodleSite(self.tables)

    def files(self) -> Tables:
        """The tables by their paths in exports/, without a suffix."""
        return {f"moodle/mdl_{name}": rows for name, rows in self.tables.items()}

    def rename_course(self, code: str, new_code: str, on: date) -> None:
        self._update("course", self._course(code), shortname=new_code, timemodified=_at(on))

    def delete_course(self, code: str, on: date, before: "MoodleSite") -> None:
        """The log and the grade history outlive the course."""
        course = self._course(code)
        self.tables = without(self.tables, of_courses(self.tables, [course]))
        self._remove_people(before, of_courses(before.tables, [course]), on)
        self._log("deleted", on, course=course, object=course)

    def reset_course(self, code: str, next_code: str, on: date, before: "MoodleSite") -> None:
        """Empty a course, and use it and its activities in place of the next term's."""
        course, unmade = self._course(code), self._course(next_code)
        old, new = (of_courses(self.tables, [id]) for id in (course, unmade))
        same = {
            name: dict(zip(new[name]["id"], old[name]["id"], strict=True)) for name in STRUCTURE
        }
        self.tables = renumbered(without(self.tables, old), same)
        # A reset moves the deadlines without stamping the activities as modified.
        for name in ("assign", "quiz", "grade_items", "grade_items_history", "enrol"):
            self.tables[name] = self.tables[name].update(old[name].select(_ID, _TIMES), "id")
        self._update("course", course, timecreated=old["course"]["timecreated"].item())
        created = pl.col("eventname").str.ends_with("course_created") & (
            pl.col("courseid") == course
        )
        self.tables[LOG] = self.tables[LOG].remove(created, pl.col("timecreated") >= _at(on))
        self._log("reset", on, course=course)
        self._remove_people(before, of_courses(before.tables, [course]), on)

    def copy_course(self, code: str, old_code: str, on: date, before: "MoodleSite") -> None:
        """Restore a backup, with its people and their work, as a new course that takes over."""
        course = self._course(code)
        owned, then = of_courses(self.tables, [course]), of_courses(before.tables, [course])
        ids = {
            name: {id: _fresh(id, on) for id in (*rows["id"], *then[name]["id"])}
            for name, rows in owned.items()
        }
        earlier, later = split({name: self.tables[name] for name in APPEND_ONLY}, before.tables)
        copied = renumbered(owned, ids)
        for name in ("course", "enrol", *MEMBERSHIP):
            copied[name] = copied[name].with_columns(_TIMES.clip(_at(on)))
        rest = without(self.tables, owned) | joined(earlier, renumbered(later, ids))
        self.tables = joined(joined(rest, then), copied)
        self._update("course", course, shortname=old_code, visible=0, timemodified=_at(on))

        restored = renumbered(then, ids)
        self._log("restored", on, course=_fresh(course, on), object=_fresh(course, on))
        self._log_members(restored, restored, ("enrolled", "role_given"), on)
        self._log_marks(restored["grade_grades"], INSERTED, on)

    def rebuild(self, on: date, before: "MoodleSite") -> None:
        """Start an empty site. Accounts are made again in another order, and all ids start at 1."""
        old_courses = set(before.tables["course"]["id"]) - {SITE_COURSE}
        tables = without(self.tables, of_courses(self.tables, old_courses))
        for name in APPEND_ONLY:
            last = before.tables[name]["id"].max() or 0
            tables[name] = tables[name].filter(last < _ID).with_columns(_ID - last)
        tables["user"] = tables["user"].filter(deleted=0).with_columns(_TIMES.clip(_at(on)))
        ids = {
            name: {id: new for new, id in enumerate(tables[name]["id"].sort(), 1)}
            for name in STRUCTURE
        }
        people = tables["user"].filter(_ID > ADMIN)["id"].sort(descending=True)
        ids["user"] = {id: new for new, id in enumerate(people, ADMIN + 1)}
        self.tables = renumbered(tables, ids)

    def set_student_ids(self, new_ids: dict[str, str | None], on: date) -> None:
        """Change which student id each of these students' accounts holds."""
        is_changed = pl.col("idnumber").is_in(list(new_ids))
        self.tables["user"] = self.tables["user"].with_columns(
            pl.col("idnumber").replace(new_ids),
            timemodified=pl.when(is_changed).then(_at(on)).otherwise("timemodified"),
        )

    def delete_account(self, student_id: str, on: date, before: "MoodleSite") -> None:
        """Its enrolments and marks go, and its submissions and events stay."""
        user = before._user(student_id)
        _, later = split(self._rows_of(user, *USER_DATA, *APPEND_ONLY), before.tables)
        gone = self._rows_of(user, *MEMBERSHIP, "grade_grades")
        self.tables = without(without(self.tables, later), gone)
        self._update("user", user, deleted=1, idnumber=None, timemodified=_at(on))
        self._remove_people(before, before._rows_of(user, *USER_DATA), on)

    def recreate_account(self, student_id: str, on: date, before: "MoodleSite") -> None:
        """Delete an account, and enrol a new one in its courses."""
        user = self._add_account(student_id, on)
        ids = {"user": {user: _fresh(user, on)}}
        then = before._rows_of(user, *MEMBERSHIP)
        ids |= {name: {id: _fresh(id, on) for id in rows["id"]} for name, rows in then.items()}
        stayed, moved = split(
            {n: self.tables[n] for n in (*USER_DATA, *APPEND_ONLY)}, before.tables
        )
        self.tables |= joined(stayed, renumbered(moved, ids))
        self.tables |= renumbered({name: self.tables[name] for name in MEMBERSHIP}, ids)
        for name in MEMBERSHIP:
            is_new = _fresh(user, on) == _USER
            times = pl.when(is_new).then(_TIMES.clip(_at(on))).otherwise(_TIMES)
            self.tables[name] = self.tables[name].with_columns(times)
        self._log_members(before.tables, renumbered(then, ids), ("enrolled", "role_given"), on)
        self.delete_account(student_id, on, before)

    def merge_account(self, student_id: str, on: date) -> None:
        """Give a second account all of the first's rows, old events too, and suspend the first."""
        user = self._add_account(student_id, on)
        others = {name: rows for name, rows in self.tables.items() if name != "user"}
        self.tables |= renumbered(others, {"user": {user: _fresh(user, on)}})
        self._update("user", user, suspended=1, timemodified=_at(on))

    def purge_log(self, first_kept: date) -> None:
        self.tables[LOG] = self.tables[LOG].filter(pl.col("timecreated") >= _at(first_kept))

    def log_only_cron(self, on: date) -> None:
        """From this day the log has nothing that a person did."""
        by_cron = (pl.col("origin") == "cli") & (_USER <= ADMIN)
        self.tables[LOG] = self.tables[LOG].filter(by_cron | (pl.col("timecreated") < _at(on)))

    def cut(self, contents: str, share: float) -> None:
        """Keep only the first rows of one of the CONTENTS."""
        rows = self.tables[CONTENTS[contents]]
        self.tables[CONTENTS[contents]] = rows.head(int(share * rows.height))

    def _course(self, code: str) -> int:
        return int(self.tables["course"].filter(shortname=code)["id"].item())

    def _user(self, student_id: str) -> int:
        return int(self.tables["user"].filter(idnumber=student_id)["id"].item())

    def _rows_of(self, user: int, *names: str) -> Tables:
        return {name: self.tables[name].filter(userid=user) for name in names}

    def _add_account(self, student_id: str, on: date) -> int:
        """Give a student a second account, and return the id of the first."""
        user, users = self._user(student_id), self.tables["user"]
        second = users.filter(id=user).with_columns(_TIMES.clip(_at(on)), id=_fresh(user, on))
        self.tables["user"] = stacked(users, second)
        return user

    def _update(self, table: str, id: int, **values: str | int | None) -> None:
        self.tables[table] = self.tables[table].with_columns(
            pl.when(id == _ID).then(pl.lit(value)).otherwise(column).alias(column)
            for column, value in values.items()
        )

    def _remove_people(self, before: "MoodleSite", rows: Tables, on: date) -> None:
        self._log_members(before.tables, rows, ("unenrolled", "role_taken"), on)
        self._log_marks(rows["grade_grades"], DELETED, on)

    def _log_members(self, site: Tables, rows: Tables, kinds: tuple[str, str], on: date) -> None:
        """Log an event about each of these enrolments, and one about the student's role."""
        methods = site["enrol"].select(enrolid="id", course="courseid")
        members = rows["user_enrolments"].join(methods, "enrolid", maintain_order="left")
        students = members.filter(
            _USER.is_in(rows["role_assignments"].filter(roleid=STUDENT_ROLE)["userid"].to_list())
        )
        self._log(kinds[0], on, students, related=_USER, object=_ID)
        self._log(kinds[1], on, students, related=_USER, object=STUDENT_ROLE)

    def _log_marks(self, grades: pl.DataFrame, action: int, on: date) -> None:
        entries = grades.with_columns(oldid="id", action=action)
        self.tables = with_entries(self.tables, GRADE_HISTORY, entries, _at(on))

    def _log(
        self, kind: str, on: date, rows: pl.DataFrame | None = None, **ids: pl.Expr | int
    ) -> None:
        """Log an event by the administrator, once or for each of the rows."""
        rows = pl.DataFrame({"id": [0]}) if rows is None else rows
        entries = log_table(events(rows, kind, user=ADMIN, **ids).with_columns(id=0))
        self.tables = with_entries(self.tables, LOG, entries, _at(on))


def _at(day: date) -> int:
    return midnight(day_number(day))


def _fresh(id: int, on: date) -> int:
    """An id for a row's copy that is above all those in use, and the same in every export."""
    return id + 10_000 * day_number(on)
