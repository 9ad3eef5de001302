import json
from dataclasses import replace
from datetime import date, timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from stillhere.tasks.features import courses
from stillhere.tasks.features.cohort import cohort
from stillhere.tasks.features.rfd import rfd_features
from stillhere.tasks.features.snapshots import running
from stillhere.tasks.models import ParetoNBD
from stillhere.tasks.scoring import engagement
from stillhere.tasks.scoring.engagement import scores
from stillhere.tasks.scoring.students import engagement_scores
from stillhere.tasks.settings.engagement import EngagementSettings
from stillhere.tasks.warehouse import ledger, results
from stillhere.tasks.warehouse.digests import SNAPSHOT
from support.oulad import AS_OF
from support.project import rows
from support.tiers import thorough

FIRST_TERM = date(2013, 11, 18)


def tonight(ctx, as_of=AS_OF):
    return engagement_scores(ctx, running(ctx.db, as_of))


def intervals(ctx, snapshots):
    scores, priors = engagement_scores(ctx, snapshots), engagement.fit_priors(ctx, AS_OF)
    drawing = engagement.draw(ctx, scores, rfd_features(ctx, snapshots), priors)
    return engagement.intervals(ctx, snapshots, scores, drawing)


def test_the_fit_reads_the_table_rfd_features(small):
    before = tonight(small)
    rows(small, "UPDATE rfd_features SET recency = duration WHERE frequency > 0")
    ledger.outdate(small.db, results.ENGAGEMENT)
    assert before.filter(pl.col("frequency") > 0)["p_alive"].min() < 0.5
    assert tonight(small).filter(pl.col("frequency") > 0)["p_alive"].min() == pytest.approx(1)


def test_everyone_enrolled_is_scored_from_the_first_day_to_the_last(small):
    for day in (date(2014, 10, 1), AS_OF, date(2015, 1, 19)):
        found, enrolled = tonight(small, day), cohort(small.db, running(small.db, day))
        assert_frame_equal(found.select(enrolled.columns), enrolled)
        assert found.select("p_alive", "p_engaged").to_numpy().min() >= 0
        assert found["p_alive"].max() <= 1
        assert found["expected_active_days_14d"].max() <= min(14, (date(2015, 1, 20) - day).days)


def test_p_engaged_waits_for_a_finished_course(small):
    assert tonight(small, FIRST_TERM)["p_engaged"].is_null().all()


def test_with_no_course_running_there_are_no_rows(small):
    nothing = running(small.db, date(2012, 1, 1))
    assert engagement_scores(small, nothing).schema == tonight(small).schema
    assert intervals(small, nothing).is_empty()


@pytest.mark.thorough
def test_a_snapshot_does_not_depend_on_its_company_or_on_threads(small):
    days = [FIRST_TERM, date(2014, 3, 1), date(2014, 10, 7), AS_OF]
    together = engagement_scores(small, pl.concat(running(small.db, day) for day in days))
    serial = replace(small, map=lambda function, batches: list(map(function, batches)))
    for day in days:
        ledger.outdate(small.db, results.SCORING)
        alone = engagement_scores(serial, running(small.db, day).tail(1))
        expected = together.join(alone, SNAPSHOT, how="semi", maintain_order="left")
        assert_frame_equal(alone, expected, check_exact=True)


def test_a_course_that_cannot_be_fitted_is_reported_and_the_others_are_scored(small, monkeypatch):
    tonight(small, AS_OF - timedelta(1))
    fit_classes, calls = scores.fit_classes, iter([True])

    def fails_once(*arguments):
        if next(calls, False):
            raise FloatingPointError
        return fit_classes(*arguments)

    monkeypatch.setattr(scores, "fit_classes", fails_once)
    scored = set(intervals(small, running(small.db, AS_OF))["course_id"])
    assert set(tonight(small)["course_id"]) == scored
    (finding,) = set(small.findings)
    assert {finding.course_id} == {"AAA-2014J", "BBB-2014J"} - scored


@pytest.mark.parametrize("method", ["map", *thorough("nested")])
def test_intervals_hold_p_alive_and_the_fit_is_recorded_once(small, method):
    small.settings = small.settings.model_copy(
        update={"engagement": EngagementSettings(method=method)}
    )
    snapshot = running(small.db, AS_OF).head(1)
    intervals(small, snapshot)
    found = engagement_scores(small, snapshot).join(intervals(small, snapshot), scores.KEY)
    doubtful = found.filter(pl.col("p_alive").is_between(0.1, 0.9))
    assert len(doubtful) > 0
    assert doubtful.select(
        pl.col("p_alive").is_between("p_alive_low", "p_alive_high", "none").all()
    ).item()
    ((parameters, recorded, converged, evidence, note),) = rows(
        small, "SELECT parameters, method, converged, log_evidence, note FROM published.course_fits"
    )
    assert list(json.loads(parameters)) == ["r", "alpha", "s", "beta"]
    assert (recorded, converged, evidence is not None) == (method, True, method == "nested")
    assert "borrowed" in note
    (course,) = courses.load(small.db, snapshot["course_id"].to_list(), AS_OF)
    roster, activity = course.class_on(course.day(AS_OF))
    p_alive = ParetoNBD(**json.loads(parameters)).p_alive(*activity.histories("active_days"))
    implied = dict(zip(roster.student_id, p_alive, strict=True))
    expected = [implied[student] for student in found["student_id"]]
    assert found["p_alive"].to_list() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("duration", "most"), [(28, None), (49, 0.057), (112, 0.057)])
def test_accuracy_on_oulad(scored_oulad, duration, most):
    as_of = date(2014, 9, 30) + timedelta(duration)
    found = tonight(scored_oulad, as_of)
    with scored_oulad.db.temporary("found", found):
        ((brier, base_rate, error, naive),) = rows(
            scored_oulad,
            """
            SELECT avg((p_alive - back) ** 2), var_pop(back), avg(abs(expected - later)),
                avg(abs(earlier - later))
            FROM (
                SELECT any_value(p_alive) AS p_alive,
                    any_value(expected_active_days_14d) AS expected,
                    least(count(*) FILTER (date > as_of), 1) AS back,
                    count(*) FILTER (date - as_of BETWEEN 1 AND 14) AS later,
                    count(*) FILTER (date - as_of BETWEEN -13 AND 0) AS earlier
                FROM found LEFT JOIN daily_activity USING (course_id, student_id)
                GROUP BY course_id, student_id
            )""",
        )
    assert brier < (most or base_rate)
    assert error < naive
