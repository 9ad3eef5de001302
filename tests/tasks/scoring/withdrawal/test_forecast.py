import json
import shutil
from datetime import date, timedelta

import lifelines
import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from polars.testing import assert_frame_equal
from sklearn.metrics import roc_auc_score

from stillhere.tasks.features import snapshots
from stillhere.tasks.models import EWW
from stillhere.tasks.scoring import withdrawal
from stillhere.tasks.scoring.students import student_features
from stillhere.tasks.scoring.withdrawal import nightly
from support.oulad import AS_OF
from support.project import opened

START = date(2014, 10, 1)
TABLES = "dropout_curves", "withdrawal_forecast", "withdrawal_summary", "withdrawal_models"


@pytest.fixture
def ctx(scored_project, tmp_path):
    """The small project after the night of AS_OF, so that its features are at hand."""
    with opened(shutil.copytree(scored_project, tmp_path / "project", symlinks=True)) as context:
        yield context


def night(ctx, as_of=AS_OF):
    students = student_features(ctx, snapshots.running(ctx.db, as_of))
    return withdrawal.forecast(ctx, [as_of], students)


def table(ctx, name, **where):
    rows = ctx.db.connection.sql(f"FROM published.{name} ORDER BY ALL").pl()
    return rows.filter(**where) if where else rows


def summary(ctx, course_id):
    return table(ctx, "withdrawal_summary", course_id=course_id).row(-1, named=True)


def change(ctx, statement):
    ctx.db.connection.execute(statement)
    ctx.db.connection.execute("DELETE FROM ledger WHERE result LIKE 'withdrawal%'")


def messages(ctx, check="withdrawal.forecast"):
    return [finding.message for finding in ctx.findings if finding.check_name == check]


def with_what_followed(ctx, as_of):
    """The night's scores, with whether each student withdrew in the next 28 days."""
    left = ctx.db.connection.sql(
        "SELECT course_id, student_id, max(withdrawn_on) AS day FROM enrolments GROUP BY ALL"
    ).pl()
    rows = night(ctx, as_of).join(left, on=["course_id", "student_id"])
    return rows["p_withdraw_28d"], (rows["day"] <= as_of + timedelta(28)).fill_null(False)


def test_the_students_risks_add_up_to_the_weekly_forecast(ctx):
    scores = night(ctx)
    for (course_id,), students in scores.group_by("course_id"):
        weeks = table(ctx, "withdrawal_forecast", course_id=course_id)
        assert weeks["week"].to_list() == list(range(8, 17))
        assert weeks["week_start"][0] == AS_OF + timedelta(1)
        assert students["p_withdraw_28d"].sum() == pytest.approx(weeks["cumulative"][3])
        assert weeks["cumulative_low"][-1] < weeks["cumulative"][-1] < weeks["cumulative_high"][-1]
        assert (
            weeks.filter("is_peak")["hazard"].min() >= weeks.filter(is_peak=False)["hazard"].max()
        )


def test_the_curve_goes_on_from_the_share_really_enrolled_to_what_the_forecast_expects(ctx):
    for (course_id,), students in night(ctx).group_by("course_id"):
        days = table(ctx, "dropout_curves", course_id=course_id)
        today, end = days.row(48, named=True), days.row(-1, named=True)
        for column in ("survival", "survival_low", "survival_high"):
            assert today[column] == pytest.approx(today["kaplan_meier"])
        to_leave = table(ctx, "withdrawal_forecast", course_id=course_id)["cumulative"][-1]
        expected = today["kaplan_meier"] * (1 - to_leave / len(students))
        assert end["survival"] == pytest.approx(expected)


def test_students_who_have_gone_quiet_are_at_more_risk(ctx):
    students = student_features(ctx, snapshots.running(ctx.db, AS_OF))
    risks, quiet = night(ctx)["p_withdraw_28d"], students["days_since_active"] >= 7
    assert risks.filter(quiet).mean() > 1.3 * risks.filter(~quiet).mean()


def test_curves_fall_within_their_bands_and_end_where_the_course_does(ctx):
    night(ctx)
    for (course_id,), days in table(ctx, "dropout_curves").group_by("course_id"):
        assert days["day"].to_list() == list(range(112))
        assert days["survival"][0] == 1
        assert days["survival"].is_sorted(descending=True)
        assert days["survival"].is_between(days["survival_low"], days["survival_high"]).all()
        assert days["kaplan_meier"].is_null().to_list() == days["is_forecast"].to_list()
        assert days["is_forecast"].sum() == (63 if course_id.endswith("2014J") else 0)
        assert_allclose((1 - days["hazard"]).cum_prod(), days["survival"])


def test_kaplan_meier_allows_for_late_enrolment_ties_and_those_who_never_started(ctx):
    change(
        ctx,
        """UPDATE enrolments SET withdrawn_on = DATE '2013-10-01' - (student_id::INTEGER % 2)
        WHERE course_id = 'AAA-2013J' AND state = 'withdrawn' AND student_id::INTEGER % 5 = 0""",
    )
    night(ctx)
    people = ctx.db.connection.sql(
        """SELECT greatest(enrolled_on - DATE '2013-10-01', 0) AS entry,
            state = 'withdrawn' AS gone,
            coalesce(withdrawn_on - DATE '2013-10-01', 111) AS exit
        FROM enrolments WHERE course_id = 'AAA-2013J' AND known_until = '9999-12-31'"""
    ).df()
    began = people[people.exit > people.entry]
    assert (began.entry > 0).any()
    assert summary(ctx, "AAA-2013J")["never_started"] == len(people) - len(began) > 0
    assert summary(ctx, "AAA-2013J")["leavers_median_day"] == began.exit[began.gone].quantile(
        0.5, interpolation="lower"
    )
    peer = lifelines.KaplanMeierFitter().fit(began.exit, began.gone, entry=began.entry)
    ours = table(ctx, "dropout_curves", course_id="AAA-2013J")["kaplan_meier"]
    assert_allclose(ours, peer.survival_function_at_times(np.arange(112)))


def test_a_small_course_takes_the_narrowest_pool_with_30_withdrawals_and_says_so(ctx):
    night(ctx)
    first, second = summary(ctx, "AAA-2013J"), summary(ctx, "AAA-2014B")
    assert first["withdrawals"] < 30 <= first["withdrawals"] + second["withdrawals"]
    assert (first["fitted_to"], second["fitted_to"]) == ("term", "module")
    assert "pooled curve of its module" in second["note"]
    assert second["median_day"] is None
    models = table(ctx, "withdrawal_models", course_id="AAA-2014B")
    likelihoods = dict(models.select("model", "log_likelihood").iter_rows())
    assert len(likelihoods) == 8
    assert likelihoods["eww"] >= likelihoods["weibull_weibull"] - 1e-9
    assert models["median_day"].is_null().all()


@pytest.mark.thorough
def test_a_pool_of_different_lengths_is_read_on_each_courses_own_calendar(ctx):
    change(ctx, "UPDATE courses SET end_date = end_date + 100 WHERE course_id = 'AAA-2013J'")
    night(ctx)
    fit = table(ctx, "course_fits", course_id="AAA-2014B", model="eww").row(0, named=True)
    days = table(ctx, "dropout_curves", course_id="AAA-2014B")
    assert_allclose(EWW(**json.loads(fit["parameters"])).sf(days["day"]), days["survival"])


@pytest.mark.thorough
def test_a_course_with_no_withdrawal_or_one_still_gets_a_lower_forecast(ctx):
    usual = night(ctx)["p_withdraw_28d"].mean()
    change(
        ctx,
        """UPDATE enrolments SET state = 'enrolled', withdrawn_on = NULL
        WHERE course_id LIKE '%2014J' AND student_id <> (
            SELECT arg_min(student_id, withdrawn_on) FROM enrolments
            WHERE course_id = 'BBB-2014J' AND withdrawn_on > enrolled_on)""",
    )
    assert 0 < night(ctx)["p_withdraw_28d"].mean() < 0.7 * usual
    assert [summary(ctx, f"{m}-2014J")["withdrawals"] for m in ("AAA", "BBB")] == [0, 1]
    assert summary(ctx, "AAA-2014J")["leavers_median_day"] is None


def test_a_registrar_with_no_dates_gets_null_forecasts_and_is_told_why(ctx):
    change(ctx, "UPDATE enrolments SET withdrawn_on = NULL")
    assert night(ctx)["p_withdraw_28d"].is_null().all()
    weeks = table(ctx, "withdrawal_forecast")
    assert weeks["expected"].null_count() == weeks["is_peak"].null_count() == len(weeks) > 0
    assert table(ctx, "dropout_curves")["survival"].is_null().all()
    assert summary(ctx, "AAA-2013J")["undated"] > 0
    assert len(messages(ctx)) == 1
    assert "2 course(s): the registrar's withdrawals mostly have no date" in messages(ctx)[0]


@pytest.mark.thorough
def test_a_few_undated_withdrawals_are_left_out_and_counted(ctx):
    night(ctx)
    before = summary(ctx, "AAA-2013J")
    change(ctx, "UPDATE enrolments SET withdrawn_on = NULL WHERE student_id::INTEGER % 6 = 0")
    assert night(ctx)["p_withdraw_28d"].is_not_null().all()
    after = summary(ctx, "AAA-2013J")
    assert after["undated"] == before["students"] - after["students"] > 0


@pytest.mark.thorough
def test_with_no_finished_course_the_curve_stops_at_today(ctx):
    assert night(ctx, date(2014, 1, 7))["p_withdraw_28d"].is_null().all()
    days = table(ctx, "dropout_curves", course_id="AAA-2013J", as_of=date(2014, 1, 6))
    assert days["survival"].is_null().to_list() == days["is_forecast"].to_list()
    assert "known from finished courses" in messages(ctx)[0]


@pytest.mark.thorough
def test_with_no_activity_to_learn_from_classmates_share_the_risk_equally(ctx):
    change(ctx, "UPDATE courses SET logs_complete = term = '2014J'")
    assert night(ctx)["p_withdraw_28d"].n_unique() == 2
    assert messages(ctx, "withdrawal.students")


@pytest.mark.thorough
@pytest.mark.parametrize(("day", "fitted_on"), [(5, 0), (6, 6), (110, 104)])
def test_every_day_of_a_course_has_a_weekly_fit_behind_it(ctx, day, fitted_on):
    scores = night(ctx, START + timedelta(day))["p_withdraw_28d"]
    weekly = table(ctx, "withdrawal_summary", finished=False).filter(pl.col("as_of") != AS_OF)
    assert weekly["as_of"].to_list() == [START + timedelta(fitted_on)] * 2
    assert len(table(ctx, "course_fits", as_of=START + timedelta(day), model="eww")) == 2
    assert scores.is_between(0, 1, "none").all()


@pytest.mark.thorough
def test_with_no_course_running_the_finished_ones_are_still_fitted(small):
    assert night(small, date(2014, 9, 1)).is_empty()
    assert table(small, "withdrawal_summary")["finished"].to_list() == [True] * 4


def test_an_ordinary_night_fits_nothing(ctx, monkeypatch):
    night(ctx)
    monkeypatch.delattr(nightly, "fit_curves")
    monkeypatch.delattr("stillhere.tasks.models.survival.relative_risk.fit_weights")
    assert night(ctx, AS_OF + timedelta(1))["p_withdraw_28d"].is_not_null().all()


@pytest.mark.thorough
def test_a_withdrawal_reported_after_the_end_makes_a_new_fit_and_leaves_the_old(ctx):
    night(ctx)
    old = table(ctx, "dropout_curves", course_id="AAA-2013J")
    change(
        ctx,
        """CREATE TEMP TABLE one AS FROM enrolments
            WHERE course_id = 'AAA-2013J' AND passed ORDER BY student_id LIMIT 1;
        UPDATE enrolments SET known_until = '2014-01-30' FROM one
            WHERE enrolments.student_id = one.student_id AND enrolments.passed;
        INSERT INTO enrolments SELECT * REPLACE (DATE '2014-01-30' AS known_from, false AS passed,
            'withdrawn' AS state, DATE '2013-11-01' AS withdrawn_on) FROM one""",
    )
    night(ctx)
    first, second = table(ctx, "withdrawal_summary", course_id="AAA-2013J").rows(named=True)
    assert (second["as_of"], second["withdrawals"]) == (date(2014, 1, 30), first["withdrawals"] + 1)
    assert_frame_equal(table(ctx, "dropout_curves", course_id="AAA-2013J").head(112), old)


@pytest.mark.thorough
def test_other_nights_change_no_row(ctx):
    expected, tables = night(ctx), {name: table(ctx, name) for name in TABLES}
    for other in AS_OF + timedelta(70), AS_OF - timedelta(9):
        night(ctx, other)
    assert_frame_equal(night(ctx), expected, check_exact=True)
    for name, rows in tables.items():
        now = table(ctx, name).join(rows, on=["as_of", "course_id"], how="semi")
        assert_frame_equal(now, rows, check_exact=True)


@pytest.mark.parametrize(("days", "auroc"), [(28, 0.68), (49, 0.72), (112, 0.765)])
def test_accuracy_on_oulad_2014j(scored_oulad, days, auroc):
    scores, withdrew = with_what_followed(scored_oulad, START + timedelta(days - 1))
    assert roc_auc_score(withdrew, scores) >= auroc
    assert scores.sum() == pytest.approx(withdrew.sum(), rel=0.25)


def test_published_curves_follow_kaplan_meier_on_oulad(scored_oulad):
    night(scored_oulad, date(2015, 9, 1))
    distances = table(scored_oulad, "withdrawal_summary", finished=True)["km_distance"]
    assert len(distances) == 15
    assert distances.max() <= 0.07
    assert distances.median() <= 0.02
