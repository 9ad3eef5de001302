"""How well p_fail and p_miss_next foresaw OULAD's last presentation, with and without a history."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
import polars as pl
from polars import col

from benchmarks.engagement_data import AFTER_OULAD, oulad, print_markdown
from benchmarks.starter import past_classes
from stillhere.tasks.context import Context
from stillhere.tasks.features import catalogue, snapshots
from stillhere.tasks.features.measures import KEY
from stillhere.tasks.models.risk.metrics import auroc, calibration_error
from stillhere.tasks.scoring import deadlines, risk
from stillhere.tasks.scoring.metrics.comparison import compare
from stillhere.tasks.scoring.metrics.enrolments import ENROLMENT
from stillhere.tasks.scoring.metrics.scorers import LABELS
from stillhere.tasks.scoring.risk import baselines
from stillhere.tasks.scoring.risk.cases import cases_of
from stillhere.tasks.scoring.risk.levels import Levels
from stillhere.tasks.scoring.risk.past import PHASE, Past, known_outcomes
from stillhere.tasks.scoring.risk.scores import predict
from stillhere.tasks.scoring.risk.training import Version, train_each
from stillhere.tasks.scoring.starter import Starter, shipped
from stillhere.tasks.scoring.starter.learning import learn
from stillhere.tasks.scoring.students import student_features

START = date(2014, 10, 1)
DURATIONS = (28, 49, 112)
SIZES, DRAWS = (40, 80, 200), 20
# A site with nothing but a log has the measures up to here, and none from here on.
FIRST_BEYOND_ACTIVITY = "work_due"

Figures = Iterator[tuple[str, str]]


@dataclass(frozen=True)
class GivenPast(Past):
    """A history whose students are given, and are ranked only against each other."""

    rows: pl.DataFrame

    def students_at(self, ctx: Context, phase: int, features: pl.DataFrame) -> pl.DataFrame:
        return self.rows


def history(ctx: Context, past: Past, phase: int) -> pl.DataFrame:
    return past.students_at(ctx, phase, student_features(ctx, past.weeks_at(phase)))


def ranks_well(course: pl.DataFrame, starter: Starter, version: Version | None = None) -> float:
    p_fail = predict(cases_of(course, starter, Levels(0, {})), version).p_fail
    return auroc(p_fail, course["failed"].to_numpy()).value


def activity_alone(course: pl.DataFrame) -> pl.DataFrame:
    columns = course.columns
    end = min(columns.index(name) for name in ("week", "state") if name in columns)
    lacking = columns[columns.index(FIRST_BEYOND_ACTIVITY) : end]
    return course.with_columns(pl.when(False).then(col(lacking)).name.keep())


def no_history(courses: list[pl.DataFrame], blind: dict[str, Starter]) -> Figures:
    bare = [*map(activity_alone, courses)]
    for data, classes in (("", courses), (", activity alone", bare)):
        found = [ranks_well(course, blind[course["module"][0]]) for course in classes]
        yield f"No history, starter that never saw the module{data}", f"{np.mean(found):.3f}"
        found = [ranks_well(course, shipped("p_fail")) for course in classes]
        yield f"No history, shipped starter{data} (has seen the modules)", f"{np.mean(found):.3f}"


def with_one_tree(ctx: Context) -> Context:
    """The forest has no say after one course."""
    settings = ctx.settings.risk.model_copy(update={"trees": 1})
    return replace(ctx, settings=ctx.settings.model_copy(update={"risk": settings}))


def one_small_course(
    ctx: Context, past: Past, courses: list[pl.DataFrame], blind: dict[str, Starter]
) -> Figures:
    """Each draw takes students from any one finished course."""
    ctx = with_one_tree(ctx)
    random, gains = np.random.default_rng(0), {size: [] for size in SIZES}
    for course in courses:
        starter, phase = blind[course["module"][0]], course.select(PHASE).item(0, 0)
        finished = history(ctx, past, phase).partition_by("course_id")
        unrefined = ranks_well(course, starter)
        for size in SIZES:
            smalls = []
            for draw in range(DRAWS):
                rows = finished[draw % len(finished)]
                drawn = random.choice(rows.filter("is_nearest")["student_id"], size, replace=False)
                rows = rows.filter(col("student_id").is_in(drawn))
                smalls.append((GivenPast(**vars(past), rows=rows), phase))
            for training in filter(None, train_each(ctx, smalls, starter)):
                gains[size].append(ranks_well(course, starter, training.version) - unrefined)
    for size, found in gains.items():
        yield f"Gain over that starter from one course of {size}", f"{np.mean(found):+.4f}"


def full_history(ctx: Context, past: Past, students: pl.DataFrame) -> Figures:
    scores = students.join(risk.score(ctx, students), KEY, maintain_order="left")
    rows = history(ctx, past, scores.select(PHASE).item(0, 0)).drop_nulls("failed")
    p_fail, forest = scores["p_fail", "p_fail_forest"].to_numpy().T
    paper = baselines.paper_forest(rows, seed=0)
    scored = baselines.side_by_side(scores, paper, p_fail=p_fail, forest=forest)
    by_course = pl.concat(compare(course, 0.5) for course in scored.partition_by("course_id"))
    # A rule that has nothing to go by in a course does as well as chance there.
    gains = by_course.filter(metric="auroc").group_by("scorer", maintain_order=True)
    means = gains.agg(value=0.5 + (col("value") - 0.5).sum() / scored["course_id"].n_unique())
    for scorer, value in means.select("scorer", "value").iter_rows():
        yield LABELS[scorer], f"{value:.3f}"
    within = compare(scored, 0.5).filter(scorer="p_fail", metric="auroc_within_courses")
    yield "p_fail: AUROC within courses, weighted by size", f"{within['value'].item():.3f}"
    failed = scored["failed"].to_numpy()
    yield "p_fail: pooled AUROC", "{:.3f} ({:.3f}–{:.3f})".format(*auroc(p_fail, failed))
    yield "p_fail: calibration error", f"{calibration_error(p_fail, failed):.3f}"
    yield "p_fail_forest: calibration error", f"{calibration_error(forest, failed):.3f}"
    yield "method", ", ".join(scores["method"].unique().sort())


def rounding(ctx: Context, past: Past, students: pl.DataFrame) -> Figures:
    """Train and score twice, once with every feature that is not a whole number disturbed."""
    random, phase, found = np.random.default_rng(0), students.select(PHASE).item(0, 0), []
    for size in (0, 1e-13):
        rows, tonight = (
            frame.with_columns(
                column + random.uniform(-size, size, len(frame))
                for column in frame.select(col(pl.Float64))
            )
            for frame in (history(ctx, past, phase), students)
        )
        [training] = train_each(
            ctx, [(GivenPast(**vars(past), rows=rows), phase)], shipped("p_fail")
        )
        assert training
        cases = cases_of(tonight, shipped("p_fail"), past.levels(ctx, phase, for_model=True))
        found.append(predict(cases, training.version)[:2])
    yield "Largest move when inputs move by 1e-13", f"{np.ptp(found, axis=0).max():.0e}"


def next_deadline(ctx: Context, as_of: date, students: pl.DataFrame) -> Figures:
    """For each course's next tutor-marked piece, among those who have yet to hand it in."""
    done = ctx.db.query("deadlines/handed_in", wanted=students[["course_id"]], as_of=AFTER_OULAD)
    pieces = ctx.db.connection.table("assessments").pl()
    pieces = pieces.filter(col("due_on") > as_of, kind="assignment").sort("due_on")
    pieces = pieces.unique("course_id", keep="first").select(
        "course_id", next_assessment_id="assessment_id"
    )
    piece = ["course_id", "next_assessment_id"]
    handed = ctx.db.query("deadlines/handed_in", wanted=students[["course_id"]], as_of=as_of)
    rows = (
        deadlines.score(ctx, students)
        .join(pieces, "course_id")
        .join(handed, [*piece, "student_id"], how="anti")
        .join(done, [*piece, "student_id"], how="left")
    )
    p, missed = rows["p_miss_next"].to_numpy(), rows["is_done"].is_null().to_numpy()
    yield "p_miss_next: pooled AUROC", f"{auroc(p, missed).value:.3f}"
    yield "p_miss_next: mean, and share missed", f"{p.mean():.2f}, {missed.mean():.2f}"


def night(ctx: Context, start: date, duration: int, blind: dict[str, Starter]) -> dict[str, str]:
    as_of = start + timedelta(duration - 1)
    running = snapshots.finished(ctx.db, AFTER_OULAD).filter(start_date=start)
    running = running.select("course_id", as_of=as_of)
    outcomes = known_outcomes(ctx, running, AFTER_OULAD)
    students = student_features(ctx, running).join(outcomes, ENROLMENT).sort(ENROLMENT)
    courses, past = students.partition_by("course_id"), Past.known_by(ctx, as_of)
    return {
        "Students": f"{len(students):,}",
        **dict(no_history(courses, blind)),
        **dict(one_small_course(ctx, past, courses, blind)),
        **dict(full_history(ctx, past, students)),
        **dict(rounding(ctx, past, students)),
        **dict(next_deadline(ctx, as_of, students)),
    }


def print_accuracy(ctx: Context, start: date = START) -> None:
    earlier = past_classes(ctx, start)
    blind = {
        module: learn(earlier.filter(col("module") != module), catalogue.FEATURES, "failed")
        for module in ctx.db.connection.table("courses").pl()["module"].unique()
    }
    columns = [night(ctx, start, duration, blind) for duration in DURATIONS]
    rows = [[label, *(column.get(label, "") for column in columns)] for label in columns[-1]]
    print_markdown(["Mean AUROC of the courses", *(f"T = {days}" for days in DURATIONS)], rows)


if __name__ == "__main__":
    with oulad() as context:
        print_accuracy(context)
