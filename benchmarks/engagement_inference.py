"""Whether the Pareto/NBD's estimates and intervals can be trusted."""

from dataclasses import astuple
from datetime import date, timedelta
from typing import get_args

import numpy as np
import polars as pl

from benchmarks import engagement_data as data
from stillhere.tasks.context import Context
from stillhere.tasks.features.rfd import rfd_features
from stillhere.tasks.features.snapshots import running
from stillhere.tasks.models import ParetoNBD
from stillhere.tasks.models.engagement.fitting import Optimiser
from stillhere.tasks.scoring import engagement
from stillhere.tasks.scoring.students import engagement_scores
from stillhere.tasks.settings.engagement import EngagementSettings
from stillhere.tasks.warehouse import ledger, results

REPETITIONS = 200
SCENARIOS = {
    "CDNOW's, 1,000 people": (ParetoNBD(0.553, 10.58, 0.606, 11.67), 1000, 39),
    "566 students, week 16": (ParetoNBD(2.5, 6, 0.8, 150), 566, 112),
    "566 students, week 7": (ParetoNBD(2.5, 6, 0.1, 10), 566, 49),
    "40 students, week 7": (ParetoNBD(2.5, 6, 0.1, 10), 40, 49),
}


def recovery() -> None:
    rows = []
    for name, (truth, students, days) in SCENARIOS.items():
        true, ratios, covered = np.array(astuple(truth)), [], []
        for seed in range(REPETITIONS):
            x, t_x, _ = truth.simulate(np.full(students, days), seed)
            fit = ParetoNBD.fit(x, t_x, days)
            ratios.append(astuple(fit.model) / true)
            (low, high), (least, most) = fit.parameter_intervals(), fit.p_alive_interval()
            p_alive = truth.p_alive(x, t_x, days)
            students_covered = np.mean((least <= p_alive) & (p_alive <= most))
            covered.append([*((low <= true) & (true <= high)), students_covered])
        medians = ", ".join(f"{ratio:.2f}" for ratio in np.median(ratios, axis=0))
        rows.append([name, medians, *(f"{share:.0%}" for share in np.mean(covered, axis=0))])
    columns = ["Simulated", "Median estimate / truth", "r", "α", "s", "β", "P(alive)"]
    data.print_markdown(columns, rows)


def optimisers(ctx: Context) -> None:
    classes = [data.cdnow()]
    classes += [
        each.class_on(48)[1].histories("active_days") for each in data.courses(ctx).values()
    ]
    names, rows = get_args(Optimiser), []
    for method in ("map", "mle"):
        reached = np.array(
            [
                [ParetoNBD.fit(*histories, method, optimiser=name).objective for name in names]
                for histories in classes
            ]
        )
        shortfall = (reached.max(axis=1, keepdims=True) - reached).max(axis=0)
        rows.append([method, *(f"{gap:.0e}" for gap in shortfall)])
    data.print_markdown(["Worst shortfall", *names], rows)


def intervals(ctx: Context, nights: pl.DataFrame) -> pl.DataFrame:
    scores, priors = engagement_scores(ctx, nights), engagement.fit_priors(ctx, date.max)
    drawing = engagement.draw(ctx, scores, rfd_features(ctx, nights), priors)
    return engagement.intervals(ctx, nights, scores, drawing)


def fast_intervals(ctx: Context) -> None:
    nights = pl.concat(running(ctx.db, date(2014, 9, 30) + timedelta(T)) for T in (28, 49, 112))
    fast = intervals(ctx, nights)
    ledger.outdate(ctx.db, results.SCORING)
    ctx.settings = ctx.settings.model_copy(
        update={"engagement": EngagementSettings(method="nested")}
    )
    both = fast.join(intervals(ctx, nights), ["course_id", "as_of", "student_id"])
    ends = ("p_alive_low", "p_alive_high")
    gap = pl.max_horizontal((pl.col(end) - pl.col(f"{end}_right")).abs() for end in ends)
    found = both.group_by("as_of").agg(near=(gap <= 0.02).mean(), worst=gap.max()).sort("as_of")
    rows = [[str(day), f"{near:.1%}", f"{worst:.3f}"] for day, near, worst in found.iter_rows()]
    data.print_markdown(["OULAD 2014J as of", "Within 0.02 of dynesty", "Largest gap"], rows)


if __name__ == "__main__":
    recovery()
    with data.oulad() as context:
        optimisers(context)
        fast_intervals(context)
