"""How well p_fail foresaw failure in OULAD's last presentation, beside simpler scorers."""

import time
from datetime import date, timedelta

import polars as pl

from benchmarks.engagement_data import AFTER_OULAD, oulad, print_markdown
from stillhere.tasks.context import Context
from stillhere.tasks.features import snapshots
from stillhere.tasks.scoring import risk
from stillhere.tasks.scoring.metrics.comparison import compare
from stillhere.tasks.scoring.risk import baselines
from stillhere.tasks.scoring.risk.past import ENROLMENT, Past, known_outcomes
from stillhere.tasks.scoring.risk.scores import by_phase
from stillhere.tasks.scoring.risk.training import cases_of
from stillhere.tasks.scoring.students import student_features

START = date(2014, 10, 1)
DURATIONS = (28, 49, 112)
ROWS = {
    "AUROC of `p_fail`": ("forest", "auroc"),
    "AUROC of the paper's forest": ("paper_forest", "auroc"),
    "AUROC of P(alive)": ("p_alive", "auroc"),
    "AUROC of days since last active": ("days_since_active", "auroc"),
    "AUROC within courses of `p_fail`": ("forest", "auroc_within_courses"),
    "AUROC within courses of the cold-start rule": ("cold_start", "auroc_within_courses"),
    "AUROC within courses of days since last active": ("days_since_active", "auroc_within_courses"),
    "Calibration error of `p_fail`": ("forest", "calibration_error"),
    "Failing among the riskiest tenth": ("forest", "precision_top_10"),
}


def night(ctx: Context, as_of: date) -> dict[str, str]:
    """One column of the table, from the scores that the nightly run gives on a date."""
    running = snapshots.running(ctx.db, as_of)
    students = student_features(ctx, running)
    seconds = []
    for _ in ("training", "stored"):
        start = time.perf_counter()
        scores = risk.score(ctx, as_of, students)
        seconds.append(time.perf_counter() - start)

    past = Past.known_by(ctx, as_of)
    assert past
    beside = []
    for phase, classes in by_phase(students.join(scores, ENROLMENT), past).items():
        paper = baselines.paper_forest(past.students_at(ctx, phase).drop_nulls("failed"), seed=0)
        inputs = cases_of(classes).inputs
        beside.append(baselines.side_by_side(classes, inputs, classes["p_fail"], paper))
    scored = pl.concat(beside).join(known_outcomes(ctx, running, AFTER_OULAD), ENROLMENT)
    scored = scored.sort(ENROLMENT)

    metrics = compare(scored, ctx.settings.risk.flag_probability)
    column = {"Students": f"{len(scored):,}"}
    for label, (scorer, metric) in ROWS.items():
        value, low, high = metrics.filter(scorer=scorer, metric=metric)["value", "low", "high"].row(
            0
        )
        interval = f" ({low:.3f}–{high:.3f})" if scorer == "forest" and low else ""
        column[label] = f"{value:.3f}{interval}"
    return column | {
        "Seconds to train and score": f"{seconds[0]:.1f}",
        "Seconds to score with a stored forest": f"{seconds[1]:.1f}",
    }


def print_accuracy(ctx: Context) -> None:
    columns = [night(ctx, START + timedelta(duration - 1)) for duration in DURATIONS]
    rows = [[label, *(column[label] for column in columns)] for label in columns[0]]
    print_markdown(["OULAD 2014J", *(f"T = {duration}" for duration in DURATIONS)], rows)


if __name__ == "__main__":
    with oulad() as context:
        print_accuracy(context)
