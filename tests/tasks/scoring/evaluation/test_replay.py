from datetime import date

import numpy as np
import polars as pl
import pytest
from polars import col

from stillhere.flows.config import load_settings
from stillhere.flows.evaluate import evaluate_past, print_evaluation
from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.delivery import report
from stillhere.tasks.scoring.evaluation import results
from stillhere.tasks.scoring.evaluation.replay import replay
from support import pages
from support.nights import run_night, without_report
from support.oulad import SETTINGS, write_oulad
from support.project import opened, rows
from support.risk import in_few_weeks, project_of, scores, tonight

pytestmark = pytest.mark.thorough

LATER = date(2015, 6, 1)
TWO_TERMS = ("2013J", "2014B")


@pytest.fixture(autouse=True)
def few_forests():
    with in_few_weeks():
        yield


def auroc(metrics, scorer, week):
    return metrics.filter(scorer=scorer, metric="auroc", week=week)["value"].item()


def test_a_replay_gives_the_nightly_scores_and_the_command_publishes_them(tmp_path, capsys):
    with project_of(tmp_path, write_oulad(tmp_path / "data", presentations=TWO_TERMS)):
        pass
    evaluation = evaluate_past(tmp_path / "stillhere.toml", LATER, date.min)
    print_evaluation(evaluation)
    shown = capsys.readouterr().out
    assert "Replayed 4 of 4 finished courses" in shown
    assert all(words in shown for words in ("out of time", "Counting clicks", "days of warning"))
    assert auroc(evaluation.tested.metrics, "p_fail", 12) > auroc(
        evaluation.tested.metrics, "paper_forest", 12
    )

    weekly = evaluation.replay.weekly
    overall = evaluation.tested.metrics.filter(
        col("week").is_null(), metric="auroc", scorer="p_fail"
    )
    assert overall["students"].item() == weekly.n_unique(["course_id", "student_id"])
    with opened(tmp_path) as ctx:
        published = rows(ctx, "SELECT as_of, count(*) FROM published.model_metrics GROUP BY 1")
        assert published == [(date(2014, 5, 23), len(evaluation.tested.metrics))]
        for week in weekly.filter(week=12).partition_by("as_of"):
            nightly = scores(ctx, week["as_of"][0])
            assert (
                nightly["p_fail", "p_fail_forest"].rows()
                == week["risk_p_fail", "risk_forest"].rows()
            )


def test_shuffled_outcomes_cannot_be_foreseen(tmp_path):
    tables = write_oulad(tmp_path / "data", students=500, presentations=TWO_TERMS)
    info = tables["studentInfo"]
    tossed = np.random.default_rng(0).choice(["Pass", "Fail"], len(info))
    tables["studentInfo"] = info.with_columns(final_result=tossed)
    tables["studentRegistration"] = tables["studentRegistration"].with_columns(
        date_unregistration=pl.lit(None, pl.Int64)
    )
    with project_of(tmp_path, tables) as ctx:
        metrics = results.publish(ctx, replay(ctx, LATER))["model_metrics"]
    found = [auroc(metrics, scorer, week) for scorer in ("p_fail", "forest") for week in (4, 12)]
    assert found == pytest.approx([0.5] * 4, abs=0.05)


def test_one_course_is_replayed_with_the_starter_and_everyone_counts(tmp_path, capsys):
    tables = write_oulad(tmp_path / "data", students=130, modules=["AAA"], presentations=["2013J"])
    with project_of(tmp_path, tables) as ctx:
        enrolled = len(tonight(ctx, date(2013, 10, 28)))
    evaluation = evaluate_past(tmp_path / "stillhere.toml", LATER, date.min)
    print_evaluation(evaluation)
    shown = capsys.readouterr().out
    assert "the starter model gave the score" in shown
    assert "Whether 70% means 70% is not yet known" in shown
    overall = evaluation.tested.metrics.filter(col("week").is_null(), metric="auroc")
    assert set(overall["students"]) == {enrolled}
    assert {"active_days", "clicks", "missed_work"} < set(overall["scorer"])
    assert "forest" not in overall["scorer"]
    assert auroc(evaluation.tested.metrics, "p_fail", 12) > 0.65


def test_with_no_finished_course_the_trial_is_still_evaluated_and_reported(tmp_path, capsys):
    write_oulad(tmp_path / "data", students=60, modules=["AAA"], presentations=["2014J"])
    config, settings = tmp_path / "stillhere.toml", SETTINGS.format(path="data")
    config.write_text(settings)
    run_night(tmp_path, "2014-10-20", without_report)
    with pytest.raises(StillhereError, match="nothing to replay"):
        evaluate_past(config, date(2014, 12, 1), date.min)

    config.write_text(f"{settings}\n[outreach]\nholdout_share = 0.3")
    run_night(tmp_path, "2014-11-18", without_report)
    print_evaluation(evaluate_past(config, date(2014, 12, 1), date.min))
    assert "only the trial was evaluated" in capsys.readouterr().out
    report.write(load_settings(config), date(2014, 11, 18))
    site = tmp_path / "reports/2014-11-18"
    assert "Too early to tell" in (site / "evidence.html").read_text()
    for name in ("index.html", "courses/AAA-2014J/index.html"):
        text = pages.words((site / name).read_text())
        assert "Places in the class stand in" in text and "expected not to pass" not in text.lower()
