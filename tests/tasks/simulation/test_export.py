"""The simulator's claims, checked from the files it writes and with none of its own logic."""

import tomllib
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from stillhere.tasks.simulation import AS_OF, TINY, replay, simulate

LOG = "logstore_standard_log"
PASSIVE = "user_graded|course_module_completion_updated|notification_sent|webservice_function"
COUNTED = f"""
    realuserid IS NULL AND origin IN ('web', 'ws') AND anonymous = 0
    AND NOT regexp_matches(eventname, '{PASSIVE}')
"""
LOCAL_DAY = "timezone('Pacific/Auckland', to_timestamp(timecreated))::DATE"
MIDWEEK = date(2023, 3, 22)


def load(folder):
    db = duckdb.connect()
    for path in (folder / "exports/moodle").iterdir():
        name = path.stem.removeprefix("mdl_")
        text = ", types = {idnumber: 'VARCHAR'}" if name == "user" else ""
        db.execute(f"CREATE TABLE {name} AS FROM read_csv('{path}', sample_size = -1 {text})")
    db.execute(f"""
        CREATE VIEW log AS SELECT *, {LOCAL_DAY} AS day FROM {LOG};
        CREATE TABLE jade AS
        SELECT *, filename[-14:-5]::DATE AS extract, COURSE_CODE[:-5] AS course_id
        FROM read_csv('{folder}/exports/jade/*.csv', all_varchar = true, filename = true)
    """)
    return db


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture(scope="module")
def truth(tmp_path_factory):
    return simulate(tmp_path_factory.mktemp("tiny"), TINY)


@pytest.fixture(scope="module")
def db(truth):
    with load(truth.config.parent) as connection:
        yield connection


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    return simulate(tmp_path_factory.mktemp("earlier"), TINY, MIDWEEK)


def test_the_true_clicks_are_those_that_the_files_hold(truth, db):
    found = db.sql(f"""
        WITH places AS (
            SELECT child.shortname AS course_id, coalesce(enrol.courseid, child.id) AS courseid
            FROM course AS child LEFT JOIN enrol ON enrol.customint1 = child.id
        ), accounts AS (SELECT id AS userid, idnumber AS USER_ID FROM user)
        SELECT course_id, USER_ID AS student_id, day AS date, count(*)::INTEGER AS clicks
        FROM (SELECT DISTINCT course_id, USER_ID FROM jade)
        JOIN places USING (course_id) JOIN accounts USING (USER_ID)
        JOIN log USING (courseid, userid)
        WHERE {COUNTED} GROUP BY ALL
    """).pl()
    matchable = truth.enrolments.filter(pl.col("account").is_in(["ordinary", "repeated"]))
    expected = truth.clicks.join(matchable, on=["course_id", "student_id"], how="semi")
    assert expected.height > 1000
    assert_frame_equal(found, expected, check_row_order=False)
    assert (
        db.execute("SELECT count(DISTINCT id), max(id) FROM log").fetchall()[0]
        == (truth.log_rows,) * 2
    )


def test_students_click_only_between_enrolling_and_leaving(truth):
    clicks = truth.clicks.join(truth.enrolments, on=["course_id", "student_id"])
    assert (clicks["date"] >= clicks["enrolled_on"]).all()
    assert (clicks["date"] < clicks["left_on"]).all()
    assert (truth.enrolments["left_on"] <= truth.enrolments["withdrawn_on"]).all()


ODDITIES = {
    "ids out of time order": "FROM log a JOIN log b ON b.id = a.id + 1 "
    "WHERE b.timecreated < a.timecreated",
    "a day of 25 hours": "SELECT 1 FROM log WHERE day = '2024-04-07' "
    "HAVING max(timecreated) - epoch(TIMESTAMPTZ '2024-04-07 00:00+13') > 24 * 3600",
    "log in as": "FROM log WHERE realuserid IS NOT NULL AND courseid > 1",
    "four origins": "SELECT 1 FROM log HAVING count(DISTINCT origin) = 4",
    "anonymous": "FROM log WHERE anonymous = 1",
    "passive events": f"SELECT 1 FROM log WHERE regexp_matches(eventname, '{PASSIVE}') "
    "HAVING count(DISTINCT eventname) = 4",
    "system users": "SELECT 1 FROM log WHERE userid <= 0 HAVING count(DISTINCT userid) = 2",
    "site courses": "SELECT 1 FROM log WHERE coalesce(courseid, 0) <= 1 "
    "HAVING count(DISTINCT coalesce(courseid, -1)) = 3",
    "staff acting on students": "FROM log JOIN role_assignments USING (userid) "
    "WHERE roleid = 3 AND relateduserid <> userid",
    "blank idnumber": "FROM user JOIN role_assignments ON userid = user.id "
    "WHERE roleid = 5 AND idnumber IS NULL",
    "repeated idnumber": "SELECT 1 FROM user GROUP BY idnumber HAVING count(idnumber) = 2",
    "deleted user": "FROM user JOIN log ON userid = user.id WHERE deleted = 1 AND idnumber IS NULL",
    "unenrolment": "FROM log WHERE eventname LIKE '%user_enrolment_deleted' "
    "AND objectid NOT IN (SELECT id FROM user_enrolments)",
    "suspension": "FROM user_enrolments WHERE status = 1",
    "meta link": "FROM enrol JOIN user_enrolments ON enrolid = enrol.id WHERE enrol.enrol = 'meta'",
    "course not on Moodle": "FROM jade ANTI JOIN course ON shortname = course_id",
    "no end date": "FROM course WHERE enddate = 0 AND startdate > 0",
    "extension": "FROM assign_user_flags JOIN assign ON assign.id = assignment "
    "WHERE extensionduedate > duedate",
    "override": "FROM assign_overrides o JOIN assign ON assign.id = assignid "
    "WHERE o.duedate > assign.duedate",
    "ungraded": "FROM assign_grades WHERE grade = -1",
    "draft": "FROM assign_submission WHERE status = 'draft'",
    "changed mark": "FROM grade_grades_history WHERE action = 2 AND source = 'mod/assign'",
    "campus and distance": "SELECT 1 FROM jade GROUP BY extract, course_id, USER_ID "
    "HAVING count(DISTINCT COURSE_CODE) = 2",
    "dated withdrawal": "FROM jade WHERE GRADE = 'WD' AND WITHDRAWAL_DATE > ENROLMENT_DATE",
    "undated withdrawal": "FROM jade WHERE GRADE = 'WD' AND WITHDRAWAL_DATE IS NULL",
    "rare grades": "SELECT 1 FROM jade WHERE GRADE IN ('WDFR', 'I', 'P', 'S', 'R', 'F', 'X', 'AEG')"
    " HAVING count(DISTINCT GRADE) = 8",
    "corrected result": "FROM jade a JOIN jade b USING (COURSE_CODE, USER_ID) "
    "WHERE a.extract < b.extract AND a.GRADERESULT = 'Fail' AND b.GRADERESULT = 'Pass'",
    "vanishing student": "SELECT 1 FROM jade GROUP BY course_id, USER_ID "
    "QUALIFY max(extract) < max(max(extract)) OVER (PARTITION BY course_id)",
    "late enrolment": "FROM jade WHERE course_id LIKE '%24S1' AND ENROLMENT_DATE > '2024-02-19'",
    "leading zeros": "FROM jade WHERE USER_ID LIKE '0%'",
}


@pytest.mark.parametrize("oddity", ODDITIES)
def test_even_a_tiny_university_has_each_oddity(db, oddity):
    assert db.sql(ODDITIES[oddity]).limit(1).fetchall()


def test_some_students_have_no_account(truth, db):
    ids = {row[0] for row in db.sql("SELECT idnumber FROM user").fetchall()}
    without = set(truth.enrolments.filter(account="none")["student_id"])
    assert without and not without & ids


def test_many_users_are_on_the_site_every_day(db):
    days = db.sql("SELECT day, count(DISTINCT userid) AS users FROM log GROUP BY day").pl()
    assert days["day"].max() == AS_OF
    assert days.height == (AS_OF - days["day"].min()).days + 1
    assert days["users"].min() >= 20


def test_the_enrolment_events_rebuild_the_enrolment_table(db):
    rebuilt = db.sql("""
        SELECT objectid, relateduserid FROM log WHERE eventname LIKE '%user_enrolment_created'
        EXCEPT SELECT objectid, relateduserid FROM log WHERE eventname LIKE '%enrolment_deleted'
        ORDER BY ALL
    """)
    table = db.sql("SELECT id, userid FROM user_enrolments ORDER BY ALL")
    assert rebuilt.fetchall() == table.fetchall()


def test_the_last_extract_has_the_true_grades(truth, db):
    last = db.sql("""
        SELECT course_id, USER_ID AS student_id, min(GRADE) AS grade FROM jade
        WHERE extract = '2023-12-11' GROUP BY ALL
    """).pl()
    expected = truth.enrolments.filter(
        pl.col("course_id").str.ends_with("23S2"), pl.col("outcome") != "vanished"
    )
    assert_frame_equal(last, expected.select(last.columns), check_row_order=False)


def test_an_export_holds_nothing_after_its_date(earlier):
    end = datetime.combine(MIDWEEK + timedelta(1), time(), ZoneInfo("Pacific/Auckland"))
    with load(earlier.config.parent) as db:
        stamps = db.sql("""
            SELECT table_name, column_name FROM duckdb_columns()
            WHERE column_name IN ('timecreated', 'timemodified', 'timestart', 'timefinish', 'added')
        """).fetchall()
        assert len(stamps) > 20
        for table, column in stamps:
            assert (
                db.execute(f"SELECT max({column}) FROM {table}").fetchall()[0][0] < end.timestamp()
            )
        assert db.execute("SELECT max(extract) FROM jade").fetchall()[0][0] <= MIDWEEK


def test_an_extract_holds_nothing_after_its_date(db):
    ahead = "greatest(ENROLMENT_DATE::DATE, WITHDRAWAL_DATE::DATE) > extract"
    early_result = "course_id LIKE '%24S1' AND GRADE NOT LIKE 'WD%'"
    assert db.sql(f"FROM jade WHERE {ahead} OR {early_result}").fetchall() == []


def test_what_an_earlier_export_recorded_never_changes(earlier, truth):
    then, now = contents(earlier.config.parent), contents(truth.config.parent)
    histories = [p for p in then if p.stem.endswith(("_log", "_history")) or "jade" in p.stem]
    assert len(histories) == 5
    for path in histories:
        assert set(then[path].splitlines()) <= set(now[path].splitlines())


@pytest.mark.thorough
def test_the_same_seed_gives_the_same_bytes_and_another_does_not(earlier, tmp_path):
    simulate(tmp_path, replace(TINY, seed=2), MIDWEEK + timedelta(30))
    assert contents(tmp_path) != contents(earlier.config.parent)
    simulate(tmp_path, TINY, MIDWEEK)
    assert contents(tmp_path) == contents(earlier.config.parent)


@pytest.mark.thorough
def test_a_replay_ends_where_one_export_would_and_brings_lower_ids_late(earlier, tmp_path):
    days = [MIDWEEK - timedelta(n) for n in (20, 1, 0)]
    *_, last = replay(tmp_path, TINY, days)
    assert_frame_equal(last.clicks, earlier.clicks)

    def read(path):
        return pl.read_csv(path, infer_schema=False).cast({"id": int})

    nights = [read(path) for path in sorted((tmp_path / f"exports/moodle/mdl_{LOG}").iterdir())]
    whole = read(earlier.config.parent / f"exports/moodle/mdl_{LOG}.csv")
    assert_frame_equal(pl.concat(nights), whole)
    assert any(b["id"].min() < a["id"].max() for a, b in pairwise(nights))
    tables = {p: data for p, data in contents(earlier.config.parent).items() if LOG not in p.name}
    assert tables.items() <= contents(tmp_path).items()


def test_a_replay_cannot_go_back(tmp_path):
    with pytest.raises(ValueError, match="after 2023-01-20"):
        list(replay(tmp_path, TINY, [date(2023, 1, 20), date(2023, 1, 19)]))


@pytest.mark.thorough
def test_parquet_holds_the_same_rows_as_csv(earlier, tmp_path):
    simulate(tmp_path, TINY, MIDWEEK, "parquet")
    paths = list(tmp_path.rglob("*.parquet"))
    assert len(paths) == 29
    for path in paths:
        twin = earlier.config.parent / path.relative_to(tmp_path).with_suffix(".csv")
        assert pl.read_parquet(path).write_csv() == twin.read_text(encoding="utf-8")


def test_every_column_is_one_of_moodles(truth, shared):
    for path in (truth.config.parent / "exports/moodle").iterdir():
        real = pl.read_csv(
            shared / "data/moodle-two-terms/2024-03-24" / path.name, n_rows=0
        ).columns
        assert set(pl.read_csv(path, n_rows=0).columns) <= set(real), path.name


def test_the_as_of_date_is_mid_term_and_a_week_past_a_two_week_break(truth):
    *finished, running = tomllib.loads(truth.config.read_text())["terms"].values()
    [(first, last)] = running["breaks"]
    assert [term["end"] < AS_OF for term in finished] == [True, True]
    assert (running["end"] - running["start"]).days + 1 == 18 * 7
    assert (last - first).days + 1 == 14
    assert last + timedelta(7) <= AS_OF <= running["end"] - timedelta(42)
