"""For each kind of source, a few rows on two nights, and a wrong value for each of its settings.

Settings are dotted keys with values in TOML. `S.` stands for the source under test. The second
night's export takes the place of the first, and lacks its rows. A case is None where another
goes through the same code.
"""

import json
import sqlite3
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

import polars as pl

from support import moodle, oulad
from support.logs_report import Entry, write_report

COURSE = "MATH101-24S1"
SITE = {"timezone": '"Pacific/Auckland"', "terms.24S1": "{start = 2024-02-19, end = 2024-06-23}"}
REGISTRAR = {"sources.roll": '{kind = "jade", path = "roll.csv", extract_date = 2024-02-19}'}
UTC = {"timezone": '"UTC"'}
PULLED = {"S.path": None, "S.url_env": '"DATA_URL"', "S.query": '"select * from a"'}

# A change to each setting outside [sources] that has to do with what is loaded.
ELSEWHERE = {
    "timezone": '"Asia/Tokyo"',
    "results_lag_days": "3",
    "terms.24S2": "{start = 2024-07-15, end = 2024-11-10}",
    f"courses.{COURSE}": "{end = 2024-06-30, breaks = [[2024-04-01, 2024-04-14]]}",
    "audit.attributes": '["gender"]',
    "activity.passive_events": '["lab", "viewed", "course_viewed"]',
    "validation.gap_wait_days": "5",
    "matching.user_field": '"id"',
    "matching.course_field": '"idnumber"',
    "matching.course_pattern": '"(?P<module>.)"',
    "matching.crosswalk": '"crosswalk.csv"',
    "matching.student_crosswalk": '"students.csv"',
    "matching.staff": '["S11"]',
    "matching.include": '["ART*"]',
    "matching.exclude": '["MATH*"]',
    "matching.cancelled": f'["{COURSE}"]',
    "matching.id_changes": '"ids.csv"',
    "matching.reassigned_on": "[2024-03-04]",
    "matching.corrected_on": "[2024-03-04]",
    # Another key stops every source: see test_gate.py.
    "matching.hash_key_env": None,
}
USED_AS = {"student_id_field": "matching.user_field"}
UNREAD = {
    *("sources", "engagement", "grid", "risk", "outreach", "report", "publish", "retention"),
    *("schedule", "dask", "warehouse", "web", "mail", "messages"),
}


class Case(NamedTuple):
    """What differs from the usual settings while they are `wrong`, and once they are `right`."""

    wrong: dict
    right: dict = {}  # noqa: RUF012
    # Whether the run stops once the first night's export has gone. None if that is not tried.
    stops: bool | None = False
    # Whether the wrong value changes anything.
    matters: bool = True


def mended(wrong, right=None):
    return Case(wrong, right or {})


def stops(wrong, right=None):
    return Case(wrong, right or {}, stops=True)


def harmless(wrong, right=None):
    return Case(wrong, right or {}, matters=False)


class Kind(NamedTuple):
    write: Callable
    settings: dict
    cases: dict


def save(folder, name, *lines):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text("\n".join(lines) + "\n")


def to_sqlite(file, **tables):
    file.unlink(missing_ok=True)
    with closing(sqlite3.connect(file)) as db, db:
        for name, rows in tables.items():
            db.execute(f"CREATE TABLE {name} ({', '.join(rows.columns)})")
            db.executemany(f"INSERT INTO {name} VALUES ({','.join('?' * rows.width)})", rows.rows())


def table(folder, *lines):
    """As a file and as a database."""
    save(folder, "data/a.csv", *lines)
    to_sqlite(folder / "data.db", a=pl.read_csv(folder / "data/a.csv", infer_schema=False))
    save(folder, "roll.csv", "student_id,course_id", f"S11,{COURSE}", f"S12,{COURSE}")


def of_a_table(other_query):
    over_files = {"S.path": '"data"', "S.query": '"select * from a"'}
    return {
        "kind": None,
        "path": harmless({"S.path": '"data/*.csv"'}),
        "url_env": harmless(PULLED | {"S.url_env": '"SAME_URL"'}, PULLED),
        "query": stops(over_files | {"S.query": json.dumps(other_query)}, over_files),
        "columns": stops({"S.columns.student_id": '"other"'}),
    }


DAY_FIRST = {"S.path": '"data/a.csv"', "S.date_order": '"day-first"'}
IN_COURSE = {"S.course_id": f'"{COURSE}"'}
ANOTHER_COURSE = stops({"S.course_id": '"ART101-24S1"'})
MONTH_FIRST = stops({"S.date_order": '"month-first"'})
ANOTHER_ZONE = {"S.timezone": '"America/Lima"'}
SWAPPED = "select * replace (other as student) from a"


def _events(folder, night):
    day = f"0{3 + night}/03/2024"
    table(
        folder,
        "student,other,time,kind,status",
        f"S11,S12,{day} 23:30,lab,here",
        f"S11,S12,{day} 23:30,poll,here",
        f"S12,S12,{day} 09:00,Room 4,away",
    )


REGISTER = {"S.columns.attended": '"status"', "S.register_marks.away": '"absent"'}
EVENTS = Kind(
    _events,
    DAY_FIRST | IN_COURSE | {"S.kinds": '{lab = "assignment", poll = "ignore"}'},
    of_a_table(SWAPPED)
    | {
        "course_id": ANOTHER_COURSE,
        "signal": stops(
            {"S.signal": '"attendance"', "S.register_marks.away": '"absent"'},
            {"S.register_marks.away": '"absent"'},
        ),
        "kinds": mended({"S.kinds": '{lab = "ignore", "room 4" = "quiz"}'}),
        "register_marks": stops(REGISTER | {"S.register_marks.away": '"present"'}, REGISTER),
        "date_order": MONTH_FIRST,
        "timezone": stops(ANOTHER_ZONE),
        "settings.timezone": stops(UTC),
    },
)


def _features(folder, night):
    table(
        folder,
        "student,other,date,fees,loans",
        f"S11,S12,0{3 + night}/03/2024 20:00Z,5,1",
        "S11,S12,03/03/2024,4,2",
    )


FEATURES = Kind(
    _features,
    DAY_FIRST | {"S.values": '["fees"]'},
    of_a_table(SWAPPED)
    | {
        "values": mended(REGISTRAR | {"S.values": '["fees", "loans"]'}, REGISTRAR),
        "date_order": MONTH_FIRST,
        "settings.timezone": stops(UTC),
    },
)


def _awards(folder, night):
    table(
        folder, "student,other,date", f"S11,S12,0{3 + night}/03/2024 20:00Z", "S11,S12,03/03/2024"
    )


AWARDS = Kind(
    _awards,
    DAY_FIRST | REGISTRAR,
    of_a_table(SWAPPED) | {"date_order": MONTH_FIRST, "settings.timezone": stops(UTC)},
)


def _coursework(folder, night):
    table(
        folder,
        "student,other,piece,submitted,mark",
        f"S11,S12,Essay {night},0{3 + night}/03/2024 23:30,1.200",
        f"S12,S11,Essay {night},no,",
    )


DATED = {"S.extract_date": "2024-04-30"}
COURSEWORK = Kind(
    _coursework,
    DAY_FIRST | IN_COURSE | {"S.out_of": "10", 'S.pieces."essay 1".due': "2024-03-08"},
    of_a_table(SWAPPED)
    | {
        "course_id": ANOTHER_COURSE,
        "out_of": stops({"S.out_of": "20"}),
        "pieces": stops({'S.pieces."essay 1".due': "2024-03-01"}),
        "marking_days": stops({"S.marking_days": "1"}),
        "decimal_mark": stops(*({"S.decimal_mark": f'"{m}"', "S.out_of": "2000"} for m in ",.")),
        # It dates only the version that is there, so a new file with a new date is routine.
        "extract_date": Case({"S.extract_date": "2024-03-10"}, DATED, stops=None),
        "date_order": MONTH_FIRST,
        "timezone": stops(ANOTHER_ZONE),
        "settings.timezone": stops(UTC),
    },
)

GROUPS = ["age", "gender", "ethnicity", "disability", "deprivation", "region"]
AGES = {"audit.attributes": '["age"]'}


def _registrar(folder, night):
    head = "student,other,enrolled_on,grade,mark,grade_points,prior_education,age,gender"
    rows = ["Q,,,UE", ",45,,UE", ",,2,", "D,,,", "ZW,,,"]
    table(
        folder,
        f"{head},band,status",
        *(
            f"S1{n},S2{n},0{3 + night}/03/2024 20:00Z,{row},19,F,40,ON"
            for n, row in enumerate(rows)
        ),
    )


def _of_a_registrar(other_kind):
    meanings = {"S.grades": '{Q = "pass", ZW = "withdrawn"}', "S.education.UE": "2"}
    meanings["S.statuses.ON"] = '"enrolled"'
    return Kind(
        _registrar,
        DAY_FIRST | IN_COURSE | meanings | {"S.pass_mark": "50", "S.pass_gpa": "2"},
        of_a_table(SWAPPED)
        | dict.fromkeys(f"columns.{name}" for name in GROUPS)
        | {
            "kind": mended({"S.kind": f'"{other_kind}"'}),
            "columns.age": stops(AGES | {"S.columns.age": '"band"'}, AGES),
            "course_id": ANOTHER_COURSE,
            "grades": mended({"S.grades": '{Q = "withdrawn"}'}),
            "statuses": mended({"S.statuses.ON": '"dropped"'}),
            "pass_mark": mended({"S.pass_mark": "40"}),
            "best_mark": mended({"S.best_mark": "1"}),
            "pass_gpa": mended({"S.pass_gpa": "3"}),
            "education": mended({"S.education.UE": "4"}),
            "extract_date": Case({"S.extract_date": "2024-03-10"}, DATED, stops=None),
            "date_order": MONTH_FIRST,
            "settings.timezone": stops(UTC),
            "settings.audit.attributes": mended({}, {"audit.attributes": '["gender"]'}),
        },
    )


def _xapi(folder, night):
    statement = {
        "id": f"{night}",
        "actor": {"account": {"homePage": "https://example.org", "name": "S11"}},
        "verb": {"id": "https://example.org/viewed"},
        "object": {"id": f"https://example.org/units/{COURSE}/ART101-24S1"},
        "timestamp": f"2024-03-0{3 + night}T23:30:00",
    }
    other = {"id": f"-{night}", "actor": {"account": {"homePage": "video", "name": "S12"}}}
    save(folder, "data/a.jsonl", json.dumps(statement), json.dumps(statement | other))


XAPI = Kind(
    _xapi,
    {"S.path": '"data"'} | IN_COURSE,
    {
        "kind": None,
        "path": harmless({"S.path": '"data/a.jsonl"'}),
        "course_id": ANOTHER_COURSE,
        "course_pattern": stops({"S.course_pattern": '"/(ART.+)"'}),
        "home_pages": stops({"S.home_pages": '["video"]'}),
        "signal": mended({"S.signal": '"video"'}),
        "timezone": stops(ANOTHER_ZONE),
        "settings.timezone": stops(UTC),
    },
)


def _logs(folder, night):
    entries = [Entry(f"0{3 + night}/03/24, {hour}:30:07", name="P1") for hour in (10, 23)]
    write_report(folder / "data/a.csv", entries)
    # October in Croatian, and November in Polish.
    write_report(folder / "months/a.csv", [Entry(f"{3 + night} listopada 2024, 10:30:07")])


BY_NAME = {"S.path": '"months"', "terms.24S1": "{start = 2024-09-01, end = 2024-12-20}"}
LOGS = Kind(
    _logs,
    DAY_FIRST | IN_COURSE,
    {
        "kind": None,
        "path": harmless({"S.path": '"data"'}),
        "course_id": ANOTHER_COURSE,
        "columns": stops({"S.columns.student_id": '"User full name"'}),
        "date_order": MONTH_FIRST,
        "language": stops(BY_NAME | {"S.language": '"hr"'}, BY_NAME | {"S.language": '"pl"'}),
        "timezone": mended(ANOTHER_ZONE),
        "settings.timezone": mended(UTC),
    },
)


def _moodle(folder, night):
    site = moodle.Site()
    site.find("course", id=moodle.COURSE)["idnumber"] = "ART101-24S1"
    site.tables[moodle.LOG].clear()
    site.log(11, f"03-0{3 + night} 09:30", id=100 + night)
    site.write(folder / "data")
    tables = {path.stem: pl.read_csv(path) for path in (folder / "data").iterdir()}
    to_sqlite(folder / "data.db", **tables, **{f"old_{name[4:]}": t for name, t in tables.items()})
    save(folder, "roll.csv", "student_id,course_id", f"S11,{COURSE}", f"S12,{COURSE}")
    # An extract of one course, with local times.
    save(folder, "extract/mdl_user.csv", "id,idnumber", "11,S11")
    log = ["userid,timecreated", f"11,2024-03-0{3 + night} 23:30:00"]
    save(folder, f"extract/mdl_{moodle.LOG}.csv", *log)


OF_MOODLE = {
    "kind": None,
    "settings.has_registrar": mended({"sources.roll": None}),
    "settings.student_id_field": mended({"matching.user_field": '"username"'}),
    "settings.matching.course_field": mended({"matching.course_field": '"idnumber"'}),
}
EXTRACT = {"S.path": '"extract"'} | IN_COURSE
MOODLE_TABLES = Kind(
    _moodle,
    REGISTRAR | {"S.path": '"data"'},
    OF_MOODLE
    | {
        "path": harmless({"S.path": '"data/../data"'}),
        "prefix": harmless({"S.prefix": '"mdl_"'}),
        "course_id": mended(EXTRACT | ANOTHER_COURSE.wrong, EXTRACT),
        "settings.timezone": stops(EXTRACT | UTC, EXTRACT),
    },
)
MOODLE_DB = Kind(
    _moodle,
    REGISTRAR | {"S.url_env": '"DATA_URL"'},
    dict.fromkeys(OF_MOODLE)
    | {
        "settings.student_id_field": OF_MOODLE["settings.student_id_field"],
        "url_env": harmless({"S.url_env": '"SAME_URL"'}),
        "prefix": harmless({"S.prefix": '"old_"'}),
        "overlap_rows": harmless({"S.overlap_rows": "0"}),
        "settings.timezone": mended(UTC),
    },
)


def _canvas(folder, night):
    files = {
        "web_logs": [
            "id,timestamp,user_id,course_id",
            f"{night},2024-03-0{3 + night}T20:00:00Z,1,10",
        ],
        "courses": ["id,sis_source_id,course_code", f"10,{COURSE},ART101-24S1"],
        "pseudonyms": ["id,user_id,sis_user_id,integration_id", "1,1,S11,S12"],
        "enrollments": [
            "id,user_id,course_id,type,workflow_state,created_at",
            "1,1,10,StudentEnrollment,active,2024-02-01T00:00:00Z",
        ],
    }
    for name, lines in files.items():
        save(folder, f"data/{name}.csv", *lines)
    tables = {
        f"canvas{'_logs' * (name == 'web_logs')}__{name}": pl.read_csv(folder / f"data/{name}.csv")
        for name in files
    }
    to_sqlite(folder / "data.db", **tables)
    save(folder, "roll.csv", "student_id,course_id", f"S11,{COURSE}", f"S12,{COURSE}")


CANVAS = Kind(
    _canvas,
    REGISTRAR | {"S.path": '"data"'},
    {
        "kind": None,
        "path": harmless({"S.path": '"data/../data"'}),
        "url_env": harmless({"S.path": None, "S.url_env": '"DATA_URL"'}),
        "user_field": mended({"S.user_field": '"integration_id"'}),
        "course_field": mended({"S.course_field": '"course_code"'}),
        "settings.has_registrar": mended({"sources.roll": None}),
    },
)


def _brightspace(folder, night):
    files = {
        "CourseAccess": ["OrgUnitId,UserId,DayAccessed", f"10,1,2024-03-0{3 + night}"],
        "OrganizationalUnits": ["OrgUnitId,Type,Code", f"10,Course Offering,{COURSE}"],
        "Users": ["UserId,OrgDefinedId,UserName", "1,S11,S12"],
        "UserEnrollments": [
            "OrgUnitId,UserId,RoleName,EnrollmentDate",
            "10,1,Student,2024-02-01",
            "10,2,Tutor,2024-02-01",
        ],
    }
    for name, lines in files.items():
        save(folder, f"data/{name}.csv", *lines)
    save(folder, "roll.csv", "student_id,course_id", f"S11,{COURSE}", f"S12,{COURSE}")


BRIGHTSPACE = Kind(
    _brightspace,
    REGISTRAR | {"S.path": '"data"'},
    {
        "kind": None,
        "path": harmless({"S.path": '"data/../data"'}),
        "user_field": mended({"S.user_field": '"UserName"'}),
        "student_roles": stops({"S.student_roles": '["Tutor"]'}),
        "settings.timezone": stops(UTC),
        "settings.has_registrar": None,
    },
)


def _oulad(folder, night):
    oulad.write_oulad(folder / "data", night, students=6, modules=["AAA"], presentations=["2014J"])


OULAD = Kind(
    _oulad,
    {"S.path": '"data"'},
    {
        "kind": None,
        "path": harmless({"S.path": '"data/../data"'}),
        "settings.timezone": mended(UTC),
        "settings.audit.attributes": mended({}, {"audit.attributes": '["gender"]'}),
    },
)

JADE = _of_a_registrar("registrar")
KINDS = {
    "oulad": OULAD,
    "moodle-db": MOODLE_DB,
    "moodle-tables": MOODLE_TABLES,
    "moodle-logs": LOGS,
    "canvas": CANVAS,
    "brightspace": BRIGHTSPACE,
    "xapi": XAPI,
    "events": EVENTS,
    "coursework": COURSEWORK,
    "features": FEATURES,
    "awards": AWARDS,
    "registrar": _of_a_registrar("jade"),
    # They are read by the same code.
    **dict.fromkeys(
        ["jade", "banner", "peoplesoft"], JADE._replace(cases=dict.fromkeys(JADE.cases))
    ),
}
