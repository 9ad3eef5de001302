from datetime import date

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stillhere.tasks.core.freshness import held_courses, stale_data
from stillhere.tasks.core.outages import outages
from stillhere.tasks.features.cohort import cohort
from stillhere.tasks.features.snapshots import finished, running
from stillhere.tasks.operations.runs import backlog
from support.project import rows
from support.scripted import COURSE, END, FEED, REGISTRAR, TERM, click, day, night, record, site


def busy(days, course="7"):
    return [click(user, number, course) for number in days for user in range(25)]


def held_on(ctx, numbers):
    return [n for n in numbers if held_courses(ctx, day(n), [COURSE])]


def gaps(users, downloads=None):
    spans = downloads and [(day(first), day(last)) for first, last in downloads]
    found = outages({day(n): count for n, count in users.items()}, downloads=spans)
    return [(first, last) for kind, first, last in found if kind == "gap"]


def test_a_stopped_feed_holds_its_courses_until_the_data_arrive(tmp_path):
    with night(tmp_path, FEED + TERM, lms=site(busy(range(20)))) as ctx:
        assert held_on(ctx, range(18, 23)) == [20, 21, 22]
    with night(tmp_path, FEED + TERM, lms=site(busy(range(20, 23)))) as ctx:
        assert held_on(ctx, range(18, 23)) == []


@pytest.mark.thorough
def test_a_gap_that_never_fills_stops_the_clock(tmp_path):
    with night(tmp_path, FEED + TERM, lms=site(busy([*range(20), *range(25, 30)]))) as ctx:
        assert held_on(ctx, range(30)) == list(range(20, 27))
        students = cohort(ctx.db, running(ctx.db, day(29)))
        assert students.select("frequency", "recency", "duration").unique().rows() == [(25, 25, 25)]


@pytest.mark.thorough
def test_an_accepted_date_is_scored_and_on_the_record(tmp_path):
    with night(tmp_path, FEED + TERM, lms=site(busy(range(20)))) as ctx:
        accepted = {"check_name": "freshness", "as_of": day(21), "run_id": "x"}
        ctx.db.insert("acceptances", pl.DataFrame(accepted))
        assert held_on(ctx, [21, 22]) == [22]
        assert [f.status for f in ctx.findings if f.check_name == "freshness"] == [
            "accepted",
            "held",
        ]
        assert cohort(ctx.db, running(ctx.db, day(21)))["days_since_active"].max() == 0


@pytest.mark.thorough
def test_one_quiet_course_and_a_silent_break_are_no_outage(tmp_path):
    events = busy(range(10)) + busy([*range(10, 20), *range(27, 30)], course="8")
    settings = f"{FEED}{TERM}breaks = [[{day(20)}, {day(26)}]]\n"
    with night(tmp_path, settings, lms=site(events)) as ctx:
        assert held_on(ctx, range(30)) == []


@pytest.mark.thorough
def test_a_purge_before_the_first_read_is_not_silence_and_trains_nothing(tmp_path):
    with night(tmp_path, FEED + TERM, lms=site(busy(range(30, 40)))) as ctx:
        assert cohort(ctx.db, running(ctx.db, day(39)))["duration"].unique().to_list() == [10]
        assert finished(ctx.db, END)["has_activity"].to_list() == [False]


@pytest.mark.thorough
def test_a_log_that_may_have_been_purged_trains_nothing_but_keeps_its_clock(tmp_path):
    events = [click(1, number, event_id=1000 + number) for number in range(9, 21)]
    with night(tmp_path, FEED + TERM, lms=site(events)) as ctx:
        assert cohort(ctx.db, running(ctx.db, day(20)))["duration"].to_list() == [21]
        assert finished(ctx.db, END)["has_activity"].to_list() == [False]


@pytest.mark.thorough
def test_an_empty_log_is_held(tmp_path):
    with night(tmp_path, FEED + TERM, lms=site([])) as ctx:
        assert held_on(ctx, [30]) == [30]


def test_a_small_site_may_be_silent_for_longer_than_a_large_one():
    assert gaps(dict.fromkeys(range(10), 200)) == [(day(10), date.max)]
    assert gaps(dict.fromkeys(range(10), 3)) == [(day(13), date.max)]
    assert gaps({0: 30}) == []


def test_a_quiet_run_up_does_not_excuse_a_stop_in_term():
    assert gaps({-10: 1} | dict.fromkeys(range(10), 30)) == [(day(10), date.max)]


def test_a_class_that_never_works_at_weekends_is_missed_only_on_monday():
    weekdays = {number: 30 for number in range(26) if number % 7 < 5}
    assert gaps(weekdays) == [(day(28), date.max)]


def test_an_export_made_by_hand_covers_its_own_span_and_no_more():
    users = dict.fromkeys([*range(9), *range(30, 60)], 40)
    assert gaps(users, [(0, 59)]) == [(day(67), date.max)]
    assert gaps(users, [(0, 8), (30, 59)]) == [(day(16), day(29)), (day(67), date.max)]
    assert gaps(dict.fromkeys(range(0, 60, 5), 4), [(0, 55)]) == []


def test_only_what_people_do_themselves_shows_that_a_feed_is_alive(tmp_path):
    signs = [
        {"lms_user_id": None},
        {"lms_course_id": None},
        {"origin": "cli"},
        {"event_name": "user_graded"},
        {"impersonated": True},
    ]
    machines = [click(user, n) | sign for sign in signs for n in range(20, 24) for user in range(5)]
    with night(tmp_path, FEED + TERM, lms=site(machines + busy(range(20)))) as ctx:
        assert held_on(ctx, range(18, 24)) == [20, 21, 22, 23]


def test_one_account_alone_does_not_keep_a_busy_site_alive():
    alone = dict.fromkeys(range(10, 50), 1)
    assert gaps(dict.fromkeys(range(10), 200) | alone) == [(day(10), date.max)]
    assert gaps(dict.fromkeys(range(10), 3) | alone)[0][0] > day(49)


@pytest.mark.thorough
def test_a_renamed_source_keeps_its_history_and_its_next_outage_ends(tmp_path):
    renamed = FEED.replace("lms", "moodle") + TERM
    with night(tmp_path, FEED + TERM, lms=site(busy(range(20)))):
        pass
    with night(tmp_path, renamed, moodle=site(busy([20, 21, *range(24, 30)]))) as ctx:
        assert rows(ctx, "SELECT source, count(*) FROM history.events GROUP BY 1") == [
            ("moodle", 28 * 25)
        ]
        assert held_on(ctx, range(18, 30)) == [22, 23, 24, 25]


@pytest.mark.thorough
def test_a_source_that_is_replaced_holds_nothing_once_the_new_one_takes_over(tmp_path):
    replaced = f'[sources.new]\nkind = "export"\n{TERM}'
    with night(tmp_path, FEED + TERM, lms=site(busy(range(20)))):
        pass
    with night(tmp_path, replaced, new=site([])) as ctx:
        assert held_on(ctx, [22]) == [22]
    with night(tmp_path, replaced, new=site(busy([20, 21, *range(24, 30)]))) as ctx:
        assert held_on(ctx, range(18, 30)) == []
        assert rows(ctx, "FROM course_days WHERE is_gap AND date <= ?", day(29)) == []


@pytest.mark.thorough
def test_a_course_whose_only_source_has_left_the_settings_says_so(tmp_path):
    other = FEED.replace("lms", "other").replace("feed", "export") + TERM
    with night(tmp_path, FEED + TERM, lms=site(busy(range(20)))):
        pass
    with night(tmp_path, other) as ctx:
        assert held_on(ctx, [22]) == [22]
        assert "lms is no longer in the settings" in ctx.findings[-1].message


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("extracts", "settings", "late_from", "held_from"),
    [
        (range(0, 22, 7), "", 30, 36),
        (range(10), "", 12, 24),
        ([0, 28, 56], "", 86, 99),
        ([3], "", 18, 56),
        (range(0, 22, 7), "[validation]\nmax_extract_age_days = 3\n", 25, 25),
    ],
)
def test_a_registrar_that_stops_is_late_and_then_holds_its_courses(
    tmp_path, extracts, settings, late_from, held_from
):
    records = {"records": [record(1, number) for number in extracts]}
    lms = site([click(1, number) for number in range(105)])
    with night(tmp_path, FEED + REGISTRAR + TERM + settings, lms=lms, records=records) as ctx:
        days = [late_from - 1, late_from, held_from - 1, held_from]
        assert set(held_on(ctx, days)) == {held_from}
        backlog.note(ctx, backlog.running_courses(ctx, day(held_from)))
        assert backlog.to_catch_up(ctx, day(104), missed_nights=False) == {}
        assert stale_data(ctx, day(late_from - 1), [COURSE]).is_empty()
        assert stale_data(ctx, day(late_from), [COURSE]).rows() == [
            (COURSE, f"No enrolments or withdrawals from records after {day(max(extracts))}.")
        ]
    records = {"records": [record(1, 104)]}
    with night(tmp_path, FEED + REGISTRAR + TERM + settings, records=records) as ctx:
        assert held_on(ctx, [104]) == []
        assert backlog.to_catch_up(ctx, day(104), missed_nights=False) == {day(held_from): [COURSE]}


@given(st.dictionaries(st.integers(0, 60), st.integers(1, 30), min_size=1), st.integers(0, 60))
def test_later_events_never_change_whether_a_day_was_a_gap(users, today):
    def is_gap(known):
        return any(first <= day(today) <= last for first, last in gaps(known))

    so_far = {number: count for number, count in users.items() if number <= today}
    assert is_gap(users) == (bool(so_far) and is_gap(so_far))


def test_no_day_of_oulad_is_an_outage(oulad):
    assert rows(oulad, "FROM course_days WHERE is_gap") == []
