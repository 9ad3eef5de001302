"""A small Moodle site made by hand, written as an export or loaded into a real server."""

import csv
import re
from collections import defaultdict
from contextlib import closing
from datetime import datetime
from zoneinfo import ZoneInfo

import polars as pl

from support import project

ZONE = "Pacific/Auckland"
EXPORT = f'timezone = "{ZONE}"\n[sources.lms]\nkind = "moodle-tables"\npath = "export"\n'
DATABASE = f'timezone = "{ZONE}"\n[sources.lms]\nkind = "moodle-db"\nurl_env = "MOODLE_URL"\n'
LOG = "logstore_standard_log"
COURSE, TEACHER = 2, 2
TEACHER_ROLE, STUDENT_ROLE = 3, 5
VIEWED = r"\core\event\course_viewed"
# The indexes of Moodle's own that the pulls rely on, besides each primary key.
INDEXES = {LOG: "timecreated", "grade_grades_history": "timemodified"}
# What release 0.1.0 asked a site to grant.
RELEASED_COLUMNS = {
    "logstore_standard_log": "id eventname userid courseid timecreated objectid contextlevel "
    "contextinstanceid relateduserid realuserid anonymous origin",
    "user": "id idnumber deleted timecreated",
    "course": "id shortname startdate enddate",
    "role": "id archetype",
    "context": "id contextlevel instanceid",
    "role_assignments": "id roleid contextid userid timemodified",
    "enrol": "id courseid enrol status customint1 timemodified",
    "user_enrolments": "id enrolid userid status timestart timeend timecreated timemodified",
    "assign": "id course duedate grade timemodified",
    "quiz": "id course timeclose grade timemodified",
    "assign_user_flags": "id assignment userid extensionduedate",
    "assign_overrides": "id assignid userid groupid sortorder duedate",
    "quiz_overrides": "id quiz userid groupid timeclose",
    "groups_members": "id groupid userid timeadded",
    "assign_submission": "id assignment userid status timemodified",
    "quiz_attempts": "id quiz userid state preview timefinish",
    "grade_items": "id courseid itemtype itemmodule iteminstance itemnumber "
    "calculation grademin grademax",
    "grade_grades": "id itemid userid finalgrade timemodified",
    "grade_grades_history": "id action itemid userid rawgrade rawgrademax finalgrade timemodified",
    "assign_grades": "id assignment userid grade timemodified",
    "quiz_grades": "id quiz userid grade timemodified",
}


def at(text):
    """The Unix time of a local time in 2024, such as "03-04 09:00"."""
    return int(datetime.fromisoformat(f"2024-{text}").replace(tzinfo=ZoneInfo(ZONE)).timestamp())


class Site:
    """One course, from 19 February to 23 June 2024, and its teacher. Each method leaves the rows
    and events that Moodle would."""

    def __init__(self, students=(11, 12)):
        self.tables = defaultdict(list)
        self._last_ids = defaultdict(int)
        self.add("role", id=TEACHER_ROLE, archetype="editingteacher")
        self.add("role", id=STUDENT_ROLE, archetype="student")
        self.add("course", id=1, shortname="site", idnumber="", startdate=0, enddate=0)
        self.add_course(COURSE, "MATH101-24S1")
        self.add_user(TEACHER)
        self.enrol(TEACHER, "02-01 09:00", role=TEACHER_ROLE)
        for student in students:
            self.add_user(student)
            self.enrol(student, "02-10 09:00")

    def add(self, table, **row):
        row = {"id": self._last_ids[table] + 1} | row
        self._last_ids[table] = max(self._last_ids[table], row["id"])
        self.tables[table].append(row)
        return row

    def find(self, table, **cells):
        return next(row for row in self.tables[table] if cells.items() <= row.items())

    def delete(self, table, **cells):
        rows = self.tables[table]
        rows[:] = [row for row in rows if not cells.items() <= row.items()]

    def add_course(self, course, shortname, **cells):
        dates = {"startdate": at("02-19"), "enddate": at("06-23")}
        dates |= {"relativedatesmode": 0, "timecreated": at("01-01")}
        self.add("course", id=course, shortname=shortname, **{"idnumber": ""} | dates | cells)
        path = f"/1/3/{100 + course}"
        self.add("context", id=100 + course, contextlevel=50, instanceid=course, path=path)
        self.add_method(course, id=course)

    def add_method(self, course, **cells):
        usual = {"enrol": "manual", "status": 0, "customint1": None, "timemodified": at("01-01")}
        return self.add("enrol", courseid=course, **usual | cells)

    def add_user(self, user, **cells):
        usual = {
            "idnumber": f"S{user}",
            "username": f"CANARY{user}",
            "email": f"CANARY{user}@example.org",
            "password": "CANARY-hash",
            "deleted": 0,
            "suspended": 0,
            "auth": "manual",
            "timemodified": at("01-01"),
            "timecreated": at("01-01"),
        }
        return self.add("user", id=user, **usual | cells)

    def log(self, user, when, event=VIEWED, **cells):
        usual = {
            "courseid": COURSE,
            "objectid": None,
            "contextlevel": 50,
            "contextinstanceid": COURSE,
            "relateduserid": None,
            "anonymous": 0,
            "origin": "web",
            "ip": "203.0.113.7",
            "realuserid": None,
        }
        return self.add(LOG, eventname=event, userid=user, timecreated=at(when), **usual | cells)

    def enrol(self, user, when, course=COURSE, role=STUDENT_ROLE, **cells):
        times = {"timecreated": at(when), "timemodified": at(when)}
        usual = {"enrolid": course, "status": 0, "timestart": 0, "timeend": 0} | times
        row = self.add("user_enrolments", userid=user, **usual | cells)
        self._about(user, when, "user_enrolment_created", row["id"], course)
        if role:
            self.assign_role(user, when, role, course)
        return row

    def assign_role(self, user, when, role, course=COURSE):
        cells = {"roleid": role, "contextid": 100 + course, "userid": user}
        self.add("role_assignments", **cells, timemodified=at(when))
        self._about(user, when, "role_assigned", role, course)

    def unassign_role(self, user, when, role):
        self.delete("role_assignments", userid=user, roleid=role, contextid=100 + COURSE)
        self._about(user, when, "role_unassigned", role, COURSE)

    def unenrol(self, user, when, method=COURSE):
        row = self.find("user_enrolments", userid=user, enrolid=method)
        self.delete("user_enrolments", id=row["id"])
        if not any(other["userid"] == user for other in self.tables["user_enrolments"]):
            role = self.find("role_assignments", userid=user)["roleid"]
            self.unassign_role(user, when, role)
        self._about(user, when, "user_enrolment_deleted", row["id"], COURSE)

    def write(self, folder, prefix="mdl_"):
        """Write the export. A file whose rows are the same is left alone."""
        folder.mkdir(parents=True, exist_ok=True)
        for table, rows in self.tables.items():
            path = folder / f"{prefix}{table}.csv"
            if rows:
                text = pl.DataFrame(rows, infer_schema_length=None, strict=False).write_csv()
            elif path.exists() and path.stat().st_size:
                text = path.read_text().splitlines(keepends=True)[0]
            else:
                continue
            if not path.exists() or path.read_text() != text:
                path.write_text(text)
        return folder

    def _about(self, user, when, event, row, course):
        cells = {"relateduserid": user, "objectid": row, "courseid": course}
        self.log(TEACHER, when, rf"\core\event\{event}", **cells)


def stored(ctx):
    """All that a Moodle source leaves in the history and the core tables."""
    history = ["events", "lms_users", "lms_courses", "lms_enrolments", "lms_links"]
    work = ["assessments", "submissions", "marks"]
    tables = [
        *(f"history.{name}" for name in history + work),
        *work,
        "enrolments",
        "daily_activity",
    ]
    return {table: project.rows(ctx, f"FROM {table} ORDER BY ALL") for table in tables}


def load(server, database, folder):
    """Replace a database's tables with those of an export, typed and indexed as Moodle does."""
    mark = "`" if server.scheme == "mysql" else '"'
    with closing(server.connect(database)) as connection, connection.cursor() as cursor:
        for path in sorted(folder.glob("*.csv")):
            with path.open(newline="") as file:
                header, *rows = csv.reader(file)
            types = [_type({row[place] for row in rows} - {""}) for place in range(len(header))]
            columns = ", ".join(f"{mark}{n}{mark} {t}" for n, t in zip(header, types, strict=True))
            table = f"{mark}{path.stem}{mark}"
            cursor.execute(f"DROP TABLE IF EXISTS {table}")
            cursor.execute(f"CREATE TABLE {table} ({columns}, PRIMARY KEY (id))")
            for name, column in INDEXES.items():
                if path.stem.endswith(name):
                    cursor.execute(f"CREATE INDEX {name}_tim_ix ON {table} ({column})")
            rows = [[cell or None for cell in row] for row in rows]
            if server.scheme == "mysql":
                places = ", ".join(["%s"] * len(header))
                cursor.executemany(f"INSERT INTO {table} VALUES ({places})", rows)
            else:
                with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                    for row in rows:
                        copy.write_row(row)


def _type(cells):
    for name, pattern in [("BIGINT", r"0|-?[1-9]\d*"), ("NUMERIC(12, 5)", r"-?\d+\.\d+")]:
        if all(re.fullmatch(pattern, cell) for cell in cells):
            return name
    return "TEXT"
