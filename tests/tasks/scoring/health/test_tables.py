from collections import Counter
from datetime import date, timedelta

import pytest

from support.command import query
from support.nights import TONIGHT
from support.offerings import Offering, day, empty, measure, table
from support.outreach import NEVER

approx = pytest.approx
STATES = "enrolled", "withdrawn"


@pytest.fixture
def ctx(tmp_path):
    return empty(tmp_path)


def test_withdrawals_are_compared_at_the_teaching_day_that_has_been_reported(ctx):
    now = Offering(ctx, "A-24S1", 100, left=[5, 20, 40, 60], breaks=range(14, 21))
    # Teaching day 36 is day 42 now, and was day 35. Of five withdrawals, one has no date.
    Offering(ctx, "A-23S2", 50, left=[3, 35, 36, 90, None])
    # When these left is mostly unknown.
    Offering(ctx, "A-23S1-a", 10, left=[1, None, None])
    Offering(ctx, "A-23S1-b", 30, left=[1, 2, 3], days=42)
    extract = {"source": "r", "extract_date": day(42), "made_on": day(42), "rows": 1}
    now.add("history.extracts", [extract, extract | {"extract_date": day(56)}])
    Offering(ctx, "B-24S1", 1)
    rows = measure(ctx, day(50))
    row = rows["A-24S1"]
    assert (row["reported_to"], row["reported_day"], row["withdrawn"]) == (day(42), 36, 3)
    assert row["compared_with"] == ["23S2", "23S1"]
    assert row["usual_withdrawn_rate"] == approx(2 * 5 / 4 / 50)
    own, last, undated, _ = table(ctx, "course_offerings", day(50))
    assert own["withdrawn_by_week"] == [0, 0.01, 0.02, 0.02, 0.02, 0.03]
    assert (last["withdrawn_by_week"][6], last["withdrawn_by_week"][-1]) == (0.075, 0.1)
    assert (undated["students"], undated["withdrawn_rate"]) == (10, None), "not the short section"
    new = rows["B-24S1"]
    assert (new["reported_to"], new["compared_with"], new["flagged"]) == (day(50), [], False)


def test_a_class_of_150_whose_withdrawals_double_is_flagged(ctx):
    for module, size, usual, now in ("A", 150, 15, 30), ("B", 150, 15, 16), ("C", 20, 2, 1):
        for term, count in ("24S1", now), ("23S2", usual), ("23S1", usual):
            Offering(ctx, f"{module}-{term}", size, left=[30] * count)
    rows = measure(ctx, day(104))
    assert [row["flags"] for row in rows.values()] == [["withdrawals"], [], []]
    ctx.db.connection.execute("DELETE FROM published.course_health")
    assert measure(ctx, day(104), only="A-24S1") == {"A-24S1": rows["A-24S1"]}


def test_a_few_students_raise_no_flag_however_unlikely(ctx):
    Offering(ctx, "A-24S1", 10, left=[30] * 4)
    Offering(ctx, "A-23S2", 200)
    row = measure(ctx, day(104))["A-24S1"]
    assert (row["withdrawals_p"] < 0.001, row["flagged"]) == (True, False)


def test_activity_is_that_of_the_last_whole_week_without_a_gap(ctx):
    Offering(ctx, "A-24S1", 101, left=[12]).active(range(41), [8, 9]).active(range(101), [15, 22])
    Offering(ctx, "A-23S2", 100).active(range(90), [13]).active(range(5), [1, 15])
    Offering(ctx, "A-23S1", 100)
    ctx.db.run("UPDATE course_days SET is_gap = true WHERE date = $day", day=day(16))
    row = measure(ctx, day(24))["A-24S1"]
    assert (row["active_week"], row["active_rate"], row["usual_active_rate"]) == (2, 0.4, 0.9)
    assert row["flags"] == ["activity"]


def test_who_missed_each_piece_and_who_never_came_back(ctx):
    now = (
        Offering(ctx, "A-24S1", 10, left=[5, 25]).active(range(10), [2]).active(range(6, 10), [33])
    )
    # 0 had left. 1 and 2 are never seen again, 3 comes back, 4 is excused and 5 has until day 45.
    now.piece("first", 10, {6: 10, 7: 9, 8: 12, 9: 10}).active([3], [20])
    now.piece("first", 10, student=4, required=False).piece("first", 45, student=5)
    now.piece("second", 30, [4, 5, 6, 7, 8]).piece("nobody", 20).piece("ahead", 50, {9: 35})
    now.piece("paper", 32, kind="exam")
    mark = {"assessment_id": "paper", "known_from": day(36), "known_until": NEVER, "score": 0.5}
    now.add("marks", [mark | {"student_id": 9}])
    # Thirty days after its deadline, 0 had not yet handed it in or come back, and 1 had.
    then = Offering(ctx, "A-23S2", 4).active([1, 2, 3], [33]).piece("other", 10, [1], "quiz")
    then.piece("old", 13, {0: 44, 1: 43, 2: 13, 3: 13}).piece("far", 38, range(4))

    row = measure(ctx, day(40))["A-24S1"]
    counts = "students", "missed", "never_active_again", "lost_here", "offerings"
    pieces = {each["assessment_id"]: each for each in table(ctx, "assessment_health", day(40))}
    assert {name: [each[n] for n in counts] for name, each in pieces.items()} == {
        "first": [7, 3, 2, 2, 1],
        "second": [8, 3, 2, 1, 0],
    }
    assert [pieces["first"][f"usual_{n}_rate"] for n in ("missed", "never_active")] == [0.25, 0.25]
    assert (row["missed_rate"], row["usual_missed_rate"]) == approx((3 / 7, 0.25), abs=1e-6)
    measure(ctx, day(43))
    assert "paper" in [each["assessment_id"] for each in table(ctx, "assessment_health", day(43))]


def test_a_piece_that_far_more_miss_is_flagged_unless_it_is_new_or_optional(ctx):
    for term, done, practised in ("24S1", 90, 2), ("23S2", 140, 45):
        course = Offering(ctx, f"A-{term}", 150)
        course.piece("essay", 20, range(done)).piece("practice", 10, range(practised), "quiz")
    assert not measure(ctx, day(21))["A-24S1"]["flagged"]
    assert measure(ctx, day(23))["A-24S1"]["flags"] == ["missed work"]
    found = table(ctx, "assessment_health", day(23))
    assert [(each["flagged"], each["never_active_again"]) for each in found] == [
        (True, None),
        (False, None),
    ]


def test_late_news_of_an_earlier_offering_reaches_the_comparison(ctx):
    Offering(ctx, "A-24S1", 10).piece("essay", 20, range(5))
    then = Offering(ctx, "A-23S2", 10).piece("essay", 20, range(5))
    late = {"assessment_id": "essay", "submitted_on": then.day(19), "carried_over": False}
    for student, usual in (5, 0.4), (6, 0.3):
        then.add("submissions", [late | {"student_id": student}])
        courses = ctx.db.connection.table("courses").pl().select("course_id")
        ctx.db.execute("core/fact_digests", redone=courses, first_day=date.min)
        assert measure(ctx, day(30))["A-24S1"]["usual_missed_rate"] == usual


def test_the_forecast_adds_those_who_left_to_the_chances_of_the_rest(ctx):
    chances = dict.fromkeys(range(10, 50), 0.1) | dict.fromkeys(range(50, 90), 0.4)
    Offering(ctx, "A-24S1", 100, left=[5] * 10).scores(day(30), chances, level_assumed=False)
    Offering(ctx, "B-24S1", 100, left=[5] * 10)
    for module in "AB":
        Offering(ctx, f"{module}-23S2", 100, left=[5] * 20 + [60] * 10, grades="F" * 10 + "D" * 12)
    rows = measure(ctx, day(30))
    scored, unscored = rows["A-24S1"], rows["B-24S1"]
    # The ten with no score are like their classmates, and a fifth of passes have been Ds.
    assert (scored["fail_rate"], scored["dfw_rate"]) == approx((0.325, 0.325 + 0.675 / 5))
    assert (scored["last_fail_rate"], scored["last_dfw_rate"]) == (0.4, 0.52)
    assert 0.1 < scored["fail_rate_low"] < 0.25 < 0.4 < scored["fail_rate_high"] < 0.5
    assert scored["dfw_rate_low"] < scored["dfw_rate"] < scored["dfw_rate_high"]
    # Of the eighty who had stayed as long, twenty did not pass.
    assert (unscored["fail_rate"], unscored["forecast_from"]) == (0.325, "results")


def test_a_past_of_passes_alone_an_empty_class_and_rolling_starts_give_no_forecast(ctx):
    for course_id in "A-24S1", "A-23S2", "EMPTY-24S1", "EMPTY-23S2":
        Offering(ctx, course_id, 10)
    Offering(ctx, "OPEN-24S1", 10, left=[3])
    ctx.db.run("DELETE FROM enrolments WHERE course_id = 'EMPTY-24S1'")
    ctx.db.run("UPDATE courses SET end_date = '9999-01-01' WHERE module = 'OPEN'")
    found = [
        (row["students"], row["withdrawn_rate"], row["fail_rate"], row["flagged"])
        for row in measure(ctx, day(30)).values()
    ]
    assert found == [(10, 0, None, False), (0, None, None, False), (10, 0.1, None, False)]


def test_a_d_is_no_poor_pass_where_it_means_distinction(ctx):
    Offering(ctx, "A-24S1", 10)
    Offering(ctx, "A-23S2", 10, grades="FFDDDPPPCC")
    row = measure(ctx, day(30))["A-24S1"]
    assert (row["dfw_rate"], row["last_dfw_rate"]) == (0.2, 0.2)


@pytest.mark.parametrize("ranks_only", [True, False])
def test_an_assumed_level_is_forecast_from_only_if_the_site_gave_it(ctx, ranks_only):
    course = Offering(ctx, "A-24S1", 10, left=[3, 4])
    chances = dict.fromkeys(range(2, 10), 0.25)
    course.scores(day(30), chances, level_assumed=True, ranks_only=ranks_only)
    row = measure(ctx, day(30))["A-24S1"]
    found = [row[name] for name in ("withdrawn", "fail_rate", "forecast_from", "dfw_rate")]
    assert found == ([2, None, None, None] if ranks_only else [2, 0.4, "pass_rate", None])


def test_a_real_night_agrees_with_the_other_published_tables(undisturbed):
    def rows(sql):
        return query(undisturbed, sql.replace("TONIGHT", f"'{TONIGHT}'")).to_dicts()

    health = {row["course_id"]: row for row in rows("FROM course_health WHERE as_of = TONIGHT")}
    roll = rows(
        "SELECT DISTINCT ON (course_id, student_id) * FROM enrolment_history ORDER BY as_of DESC"
    )
    states = Counter((each["course_id"], each["state"]) for each in roll)
    scores = rows(
        "SELECT course_id, avg(p_fail) AS mean FROM student_scores WHERE as_of = TONIGHT GROUP BY 1"
    )
    assert len(health) == len(scores) == 5
    for course_id, mean in map(dict.values, scores):
        row, enrolled, left = health[course_id], *(states[course_id, s] for s in STATES)
        assert (row["students"], row["withdrawn"]) == (enrolled + left, left)
        assert TONIGHT - timedelta(28) < row["reported_to"] < TONIGHT
        if mean is not None:
            assert row["fail_rate"] * row["students"] == approx(left + mean * enrolled, abs=1e-3)
    assert sum(row["usual_missed_rate"] is not None for row in health.values()) == 4
