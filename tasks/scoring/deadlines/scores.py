"""Each student's p_miss_next: the starter's weights, refined once a week on past deadlines."""

from datetime import date, timedelta

import numpy as np
import polars as pl
from polars import col
from scipy.special import expit

from stillhere.tasks.context import Context
from stillhere.tasks.features import catalogue, snapshots
from stillhere.tasks.features.deadline import NEXT_PIECE
from stillhere.tasks.models.risk import archive
from stillhere.tasks.models.risk.cases import Cases, Examples
from stillhere.tasks.models.risk.regression import Regression
from stillhere.tasks.scoring.deadlines.lessons import lessons, weeks_to_learn_from
from stillhere.tasks.scoring.groups import groups_of
from stillhere.tasks.scoring.starter import shipped
from stillhere.tasks.warehouse import digests, ledger, results

FEATURES = (*catalogue.FEATURES, *NEXT_PIECE)
_KEY = ["course_id", "student_id"]
_PIECE = pl.format("{} {}", "course_id", col("next_assessment_id").fill_null("")).alias("piece")
# Prior standard deviations, in log-odds, of the effects of site, module, course and piece.
_GROUP_SPREADS = (0.5, 0.25, 0.25, 0.3)


def score(ctx: Context, as_of: date, students: pl.DataFrame) -> pl.DataFrame:
    """p_miss_next and next_due_on for those of one date's students who have work ahead."""
    classes = students.filter(col("next_due_on").count().over("course_id") > 0).sort(_KEY)
    log_odds = np.zeros(0)
    if not classes.is_empty():
        cases, regression = _cases_of(classes), _regression(ctx, as_of)
        starter = cases.level + cases.starter.sum(axis=1)
        log_odds = regression.log_odds(cases) if regression else starter
    scored = classes.select(*_KEY, "next_due_on", p_miss_next=pl.Series(expit(log_odds).round(10)))
    return scored.drop_nulls("next_due_on")


def _cases_of(classes: pl.DataFrame) -> Cases:
    inputs = catalogue.inputs(classes, FEATURES)
    level, starter = shipped("p_miss_next").explain(classes, FEATURES, inputs)
    groups = groups_of(classes.with_columns(_PIECE), "module", "course_id", "piece")
    return Cases(inputs, starter, level, groups, snapshots.numbers(classes))


def _regression(ctx: Context, as_of: date) -> Regression | None:
    """Learned from what was known on the latest Sunday, so that the other nights train nothing."""
    sunday = as_of - timedelta(as_of.isoweekday() % 7)
    weeks = weeks_to_learn_from(ctx, sunday)
    if weeks.is_empty():
        return None
    known = weeks.with_columns(digests.of_all_courses(ctx.db, weeks.with_columns(as_of=sunday)))
    stored = ctx.ledger(results.DEADLINE_MODEL).cached(
        ledger.whole(digests.of_frame(known.with_columns(sunday=sunday))),
        lambda _: _train(ctx, weeks, sunday),
    )
    return archive.from_bytes(Regression, stored.item()) if len(stored) else None


def _train(ctx: Context, weeks: pl.DataFrame, known_on: date) -> pl.DataFrame:
    classes, stored = lessons(ctx, weeks, known_on), []
    if classes["missed"].drop_nulls().n_unique() == 2:
        # A piece that was next in several weeks is still one outcome.
        weight = 1 / pl.len().over(*_KEY, "next_assessment_id")
        outcomes = classes.select("missed", weight).cast(pl.Float64).to_numpy().T
        examples = Examples(*vars(_cases_of(classes)).values(), *outcomes)
        regression = Regression.fit(
            examples.take(classes["missed"].is_not_null().to_numpy()),
            catalogue.signs(FEATURES),
            shipped("p_miss_next").is_new(FEATURES),
            _GROUP_SPREADS,
        )
        stored.append(archive.to_bytes(regression))
    return pl.DataFrame({"arrays": stored}, {"arrays": pl.Binary})
