"""How well the engagement models foretell days that they have not seen.

The truth for P(alive) is "active on any later day of the course". The pipeline's own scores for
OULAD 2014J come first, then each model fitted alone, then a two-week break in the demo.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta

import numpy as np
import polars as pl

from benchmarks import engagement_data as data
from stillhere.tasks.context import Context
from stillhere.tasks.features.cohort import cohort
from stillhere.tasks.features.courses import Course
from stillhere.tasks.features.snapshots import running
from stillhere.tasks.models import BetaGeoBB, BetaGeoNBD, CovariateParetoNBD, ParetoNBD
from stillhere.tasks.scoring.students import engagement_scores

DURATIONS = (28, 49, 112)
START = date(2014, 10, 1)
LAST_DAY_BEFORE_BREAK = date(2024, 3, 31)
# OULAD has no GPA, so these stand for the academic record.
RECORD = ["education_level", "previous_attempts", "credits"]
Forecast = tuple[str, np.ndarray, np.ndarray | None]


def forecasts(ctx: Context, course: Course, T: int, scores: pl.DataFrame) -> Iterator[Forecast]:
    """Each method's P(alive) and active days in the next 14, for the students of `scores`."""
    yield (
        "The pipeline",
        scores["p_alive"].to_numpy(),
        scores["expected_active_days_14d"].to_numpy(),
    )

    plain = scores.select("frequency", "recency", "duration").to_numpy().T
    record = ctx.db.connection.table("enrolments").pl().filter(course_id=course.course_id)
    record = record.filter(pl.col("known_from") <= scores["as_of"][0]).sort("known_from")
    record = record.unique("student_id", keep="last")
    covariates = scores.join(record, "student_id", maintain_order="left").select(RECORD).to_numpy()
    for name, fit in {
        "Pareto/NBD": ParetoNBD.fit(*plain),
        "Pareto/NBD with covariates": CovariateParetoNBD.fit(*plain, covariates=covariates),
        "BG/NBD": BetaGeoNBD.fit(*plain),
        "BG/BB": BetaGeoBB.fit(*plain),
    }.items():
        yield name, fit.model.p_alive(*plain), fit.model.expected_count(14, *plain)

    roster, activity = course.class_on(T - 1)
    clicks = activity.histories("clicks")[:, roster.enrolled]
    yield "Pareto/NBD on the paper's clicks", ParetoNBD.fit(*clicks).model.p_alive(*clicks), None


def held_out(ctx: Context) -> None:
    courses, table = data.courses(ctx), defaultdict(lambda: ([], []))
    for T in DURATIONS:
        scores = engagement_scores(ctx, running(ctx.db, START + timedelta(T - 1)))
        predicted, active = defaultdict(list), []
        for (course_id,), rows in scores.group_by("course_id", maintain_order=True):
            course = courses[course_id]
            roster = course.roster.on(T - 1)
            assert roster.student_id[roster.enrolled].tolist() == rows["student_id"].to_list()
            days = course.clicks[roster.student[roster.enrolled]] > 0
            active.append(
                [days[:, T:].any(1), days[:, T : T + 14].sum(1), days[:, T - 14 : T].sum(1)]
            )
            for name, *forecast in forecasts(ctx, course, T, rows):
                predicted[name].append(forecast)
        came_back, next_14, last_14 = np.hstack(active)
        predicted["The base rate; the last 14 days again"] = [[came_back.mean(), last_14]]
        for name, parts in predicted.items():
            p_alive, expected = zip(*parts, strict=True)
            brier, error = table[name]
            brier.append(f"{np.mean((np.hstack(p_alive) - came_back) ** 2):.4f}")
            counts = expected[0] is not None
            error.append(f"{np.abs(np.hstack(expected) - next_14).mean():.3f}" if counts else "")
    columns = [f"{measure}, T = {T}" for measure in ("Brier", "MAE") for T in DURATIONS]
    rows = [[name, *brier, *error] for name, (brier, error) in table.items()]
    data.print_markdown(["OULAD 2014J", *columns], rows)


def through_a_break() -> None:
    days, rows = [LAST_DAY_BEFORE_BREAK + timedelta(later) for later in (0, 7, 14, 21)], []
    for name, declared in (("Declared", True), ("Not declared", False)):
        with data.demo(declared) as ctx:
            nights = [running(ctx.db, day) for day in days]
            gone = [(engagement_scores(ctx, night)["p_alive"] < 0.5).mean() for night in nights]
            rows.append([name, *(f"{share:.1%}" for share in gone)])
            if not declared:
                gone = [plain_share_gone(ctx, night) for night in nights]
                rows.append(["Not declared, plain Pareto/NBD", *(f"{each:.1%}" for each in gone)])
    columns = ["Share under 0.5", "Before", "Halfway", "At its end", "A week after"]
    data.print_markdown(columns, rows)


def plain_share_gone(ctx: Context, snapshots: pl.DataFrame) -> float:
    gone = []
    for _, rows in cohort(ctx.db, snapshots).filter(status="scored").group_by("course_id"):
        histories = rows.select("frequency", "recency", "duration").to_numpy().T
        gone.append(ParetoNBD.fit(*histories).model.p_alive(*histories) < 0.5)
    return float(np.hstack(gone).mean())


if __name__ == "__main__":
    with data.oulad() as context:
        held_out(context)
    through_a_break()
