"""Each student's p_miss_next: the starter's weights, refined once a week on past deadlines."""

from collections.abc import Iterator
from datetime import date
from functools import partial

import polars as pl
from polars import col
from scipy.special import expit

from stillhere.tasks.base.seeds import digest_of
from stillhere.tasks.context import Context, map_in_threads
from stillhere.tasks.features import catalogue, snapshots
from stillhere.tasks.features.deadline import NEXT_PIECE
from stillhere.tasks.features.measures import KEY
from stillhere.tasks.models.arrays import Array, Mask
from stillhere.tasks.models.risk import archive
from stillhere.tasks.models.risk.cases import Cases, Examples
from stillhere.tasks.models.risk.regression import Regression
from stillhere.tasks.scoring.deadlines.lessons import outcomes, weeks_to_learn_from
from stillhere.tasks.scoring.groups import groups_of
from stillhere.tasks.scoring.starter import shipped
from stillhere.tasks.scoring.students import student_features
from stillhere.tasks.warehouse import digests, results
from stillhere.tasks.warehouse.digests import SNAPSHOT

FEATURES = (*catalogue.FEATURES, *NEXT_PIECE)
_SUNDAY = (col("as_of") - pl.duration(days=col("as_of").dt.weekday() % 7)).alias("sunday")
_PIECE = pl.format("{} {}", "course_id", col("next_assessment_id").fill_null("")).alias("piece")
# Prior standard deviations, in log-odds, of the effects of site, module, course and piece.
_GROUP_SPREADS = (0.5, 0.25, 0.25, 0.3)


def score(ctx: Context, students: pl.DataFrame) -> pl.DataFrame:
    """p_miss_next and next_due_on for the students who have work ahead, on any dates."""
    classes = students.filter(col("next_due_on").count().over(SNAPSHOT) > 0).sort(KEY)
    weeks = classes.with_columns(_SUNDAY).partition_by("sunday", as_dict=True)
    models = _regressions(ctx, sorted(sunday for (sunday,) in weeks))
    scored = map_in_threads(
        lambda rows: _chances(rows, models.get(rows["sunday"][0])), weeks.values()
    )
    nobody = classes.clear().select(*KEY, "next_due_on", p_miss_next=pl.lit(None, pl.Float64))
    return pl.concat([nobody, *scored]).drop_nulls("next_due_on")


def _chances(classes: pl.DataFrame, regression: Regression | None) -> pl.DataFrame:
    cases = _cases_of(classes)
    log_odds = regression.log_odds(cases) if regression else cases.level + cases.starter.sum(axis=1)
    return classes.select(*KEY, "next_due_on", p_miss_next=pl.Series(expit(log_odds).round(10)))


def _cases_of(classes: pl.DataFrame) -> Cases:
    inputs = catalogue.inputs(classes, FEATURES)
    level, starter = shipped("p_miss_next").explain(classes, FEATURES, inputs)
    groups = groups_of(classes.with_columns(_PIECE), "module", "course_id", "piece")
    return Cases(inputs, starter, level, groups, snapshots.numbers(classes))


def _regressions(ctx: Context, sundays: list[date]) -> dict[date, Regression]:
    """Each is learned from what its Sunday knew, so that the other nights train nothing."""
    lessons = {day: weeks for day in sundays if len(weeks := weeks_to_learn_from(ctx, day))}
    if not lessons:
        return {}
    days = pl.DataFrame({"as_of": list(lessons)})
    known = digests.of_all_courses(ctx.db, days)
    inputs = [
        digest_of(*each)
        for each in zip(known, map(digests.of_frame, lessons.values()), strict=True)
    ]
    stored = ctx.ledger(results.DEADLINE_MODEL).cached(
        days.with_columns(inputs=pl.Series(inputs)),
        lambda missing: _train(ctx, {day: lessons[day] for day in missing["as_of"]}),
    )
    return {day: archive.from_bytes(Regression, arrays) for day, arrays in stored.rows()}


def _train(ctx: Context, weeks_by_sunday: dict[date, pl.DataFrame]) -> pl.DataFrame:
    # One Sunday's lessons are mostly the next one's too.
    classes = student_features(ctx, pl.concat(weeks_by_sunday.values()))
    everyone, days = _cases_of(classes), []

    def samples() -> Iterator[Examples]:
        for day, weeks in weeks_by_sunday.items():
            known = outcomes(ctx, classes, weeks, day)
            if known["missed"].n_unique() == 2:
                days.append(day)
                cases = everyone.take(known["row"].to_numpy())
                yield Examples(
                    *vars(cases).values(), *known["missed", "weight"].cast(pl.Float64).to_numpy().T
                )

    is_new = shipped("p_miss_next").is_new(FEATURES)
    fitted = ctx.map(partial(_fit, catalogue.signs(FEATURES), is_new), samples())
    return pl.DataFrame([days, fitted], {"as_of": pl.Date, "arrays": pl.Binary}, orient="col")


def _fit(signs: Array, is_new: Mask, examples: Examples) -> bytes:
    return archive.to_bytes(Regression.fit(examples, signs, is_new, _GROUP_SPREADS))
