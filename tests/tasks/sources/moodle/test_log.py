"""What counts as a click, from the log's rows to daily_activity."""

from datetime import date

import polars as pl
import pytest

from support.moodle import EXPORT, LOG, TEACHER, at
from support.project import counts, ingested, rows

CLICKS = "SELECT student_id, strftime(date, '%m-%d'), clicks FROM daily_activity ORDER BY ALL"


def test_only_a_students_own_doings_in_their_course_count(site, tmp_path):
    site.add_user(13)
    site.add_course(3, "STAT101-24S1")
    when = "03-04 10:00"
    site.log(11, when)
    site.log(11, when, origin="WS")
    site.log(11, when, realuserid=TEACHER)
    site.log(11, when, origin="cli")
    site.log(11, when, origin="restore")
    site.log(11, when, r"\mod_assign\event\assessable_submitted", anonymous=1)
    site.log(11, when, r"\assignsubmission_file\event\assessable_uploaded", anonymous=1)
    answer = site.log(11, when, r"\mod_feedback\event\response_submitted", anonymous=1)
    site.log(11, when, courseid=3)
    site.log(13, when)
    site.log(TEACHER, when, relateduserid=12)
    for system in (0, -1):
        site.log(system, when, relateduserid=12)
    for whole_site in (None, 0, 1):
        site.log(11, when, courseid=whole_site)
    for passive in [
        "user_graded",
        "course_module_completion_updated",
        "notification_sent",
        "webservice_function_called",
        "grade_item_updated",
        "email_failed",
        "badge_awarded",
        "course_completed",
        "group_member_added",
    ]:
        site.log(12, when, rf"\core\event\{passive}")
    site.write(tmp_path / "export")

    with ingested(tmp_path, EXPORT) as ctx:
        assert rows(ctx, CLICKS) == [("11", "03-04", 4)]
        assert not rows(ctx, "FROM history.events WHERE event_id = ?", answer["id"])
        assert counts(ctx)["rows.events.excluded.anonymous_answer"] == 1
        fates = counts(ctx, "events.")
    assert fates["events.counted"] == 4
    assert fates["events.excluded.no_user"] == 2
    assert fates["events.excluded.outside_any_course"] == 3
    # Two are the teacher's own enrolment and role.
    assert fates["events.excluded.passive_event"] == 9 + 2
    assert sum(fates.values()) == len(site.tables[LOG]) - 1


@pytest.mark.thorough
def test_the_passive_events_are_a_setting_that_reaches_back(site, night):
    site.log(11, "03-04 10:00")
    site.log(12, "03-04 10:00", r"\core\event\user_graded")
    assert night(CLICKS) == [("11", "03-04", 1)]
    settings = '[activity]\npassive_events = ["course_viewed"]'
    assert night(CLICKS, settings=settings) == [("12", "03-04", 1)]


def test_clicks_are_sorted_into_kinds_and_into_local_days(site, night):
    for page, event in enumerate(
        [
            r"\core\event\course_viewed",
            r"\mod_page\event\course_module_viewed",
            r"\\mod_resource\\event\\course_module_viewed",
            r"\mod_forum\event\discussion_viewed",
            r"\mod_quiz\event\attempt_viewed",
            r"\assignsubmission_file\event\submission_created",
            r"\gradereport_user\event\grade_report_viewed",
            r"\core\event\section_viewed",
        ]
    ):
        site.log(11, "03-04 10:00", event, contextlevel=70, contextinstanceid=page // 2)
    # Auckland's 7 April 2024 lasted 25 hours.
    for seconds in (-1, 0, 24 * 3600, 25 * 3600 - 1, 25 * 3600):
        site.log(12, "04-07")["timecreated"] = at("04-07") + seconds
    kinds, days = night(
        "SELECT * EXCLUDE (course_id, student_id, date) FROM daily_activity WHERE clicks > 3",
        CLICKS,
    )
    assert kinds == [(8, 4, 2, 2, 1, 1, 1)]
    assert days[1:] == [("12", "04-06", 1), ("12", "04-07", 3), ("12", "04-08", 1)]


@pytest.mark.thorough
def test_a_late_row_a_second_read_and_a_purge_neither_lose_nor_double(site, night):
    site.log(11, "03-04 10:00")
    late = site.log(11, "03-04 10:01")
    site.log(11, "03-04 10:02")
    site.delete(LOG, id=late["id"])
    assert night(CLICKS) == night(CLICKS) == [("11", "03-04", 2)]

    site.tables[LOG].insert(-1, late)
    site.log(12, "03-05 10:00")
    assert night(CLICKS) == [("11", "03-04", 3), ("12", "03-05", 1)]

    del site.tables[LOG][:-1]
    site.log(12, "03-06 10:00")
    clicks, complete = night(CLICKS, "SELECT logs_complete FROM courses")
    assert clicks == [("11", "03-04", 3), ("12", "03-05", 1), ("12", "03-06", 1)]
    assert complete == [(True,)]


@pytest.mark.thorough
def test_a_course_purged_before_the_first_read_is_marked(site, night):
    site.add_course(3, "MATH101-24S2", startdate=at("07-15"), enddate=at("11-17"))
    site.enrol(11, "07-01", course=3)
    for user in range(11, 40):
        site.log(user, "05-01 10:00")
    site.log(11, "07-15 10:00", courseid=3)
    site.tables[LOG] = [row for row in site.tables[LOG] if row["timecreated"] > at("04-30")]
    assert night("SELECT course_id, logs_complete FROM courses ORDER BY ALL") == [
        ("MATH101-24S1", False),
        ("MATH101-24S2", True),
    ]


@pytest.mark.thorough
def test_bad_rows_go_to_quarantine_without_their_values(site, night):
    for _ in range(200):
        site.log(11, "03-04 10:00")
    faults = {
        "timecreated": "timecreated is neither Unix seconds nor an ISO date in a known time zone",
        "userid": "userid is not an id",
        "courseid": "courseid is not a whole number",
        "realuserid": "realuserid is not a whole number",
        "anonymous": "anonymous is neither 0 nor 1",
    }
    expected = []
    for column, problem in faults.items():
        row = site.log(11, "03-04 10:00")
        row[column] = "CANARY"
        expected.append((f"mdl_{LOG}.csv", row["id"], problem))
    site.log(11, "03-04 10:00", "Typed by CANARY")

    clicks, quarantine, events = night(
        CLICKS,
        "SELECT file, row, COLUMNS('problem|reason') FROM quarantine ORDER BY row",
        "FROM history.events",
    )
    assert clicks == [("11", "03-04", 201)]
    assert quarantine == expected
    assert "CANARY" not in str(events)


@pytest.mark.thorough
def test_the_papers_extracts_work_as_they_are(tmp_path):
    export = tmp_path / "export"
    export.mkdir()
    (export / "MDL_PROJ_USER.csv").write_text("USER_ID\n0a1f\n9e77\n")
    (tmp_path / "jade.csv").write_text(
        "USER_ID,COURSE_CODE,GRADE\n0a1f,MATH101-22S1 (C),A\n9e77,MATH101-22S1 (C),E\n"
    )
    log = pl.DataFrame(
        {
            "USER_ID": ["0a1f", "0a1f", "0a1f", "9e77"],
            "EVENTNAME": "course_viewed",
            "TIME_CREATED": [*["2022-03-01 23:30:00"] * 2, "2022-03-01T11:30:00Z", "2022-03-03"],
            "DAILY_FREQUENCY": [1, 1, 4, 7],
        }
    )
    settings = EXPORT + (
        'course_id = "MATH101-22S1"\n[sources.records]\nkind = "jade"\npath = "jade.csv"\n'
        "[terms.22S1]\nstart = 2022-02-17\nend = 2022-06-25\n"
    )
    for rows_in_order in (log, log.reverse()):
        rows_in_order.write_csv(export / "MDL_PROJ_LOGSTORE.csv")
        with ingested(tmp_path, settings) as ctx:
            assert rows(
                ctx, "SELECT student_id, date, clicks FROM daily_activity ORDER BY ALL"
            ) == [
                ("0a1f", date(2022, 3, 1), 2),
                ("0a1f", date(2022, 3, 2), 4),
                ("9e77", date(2022, 3, 3), 7),
            ]
