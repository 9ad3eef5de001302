"""Learning from the settled terms how returning depends on a student's record and results."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import polars as pl
from polars import col
from pydantic import TypeAdapter
from scipy.special import expit

from stillhere.tasks.base.seeds import digest_of
from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.returns import drift, failures
from stillhere.tasks.models.returns.additive import Additive
from stillhere.tasks.models.risk.level import shift_to
from stillhere.tasks.scoring.returns import features
from stillhere.tasks.scoring.returns.careers import GROUPS, Careers
from stillhere.tasks.scoring.returns.features import MOST_OPEN, Basis
from stillhere.tasks.scoring.returns.outcomes import IS_KEPT
from stillhere.tasks.warehouse import results

# Beside returning on each basis: whether one who is retained graduates, and does not enrol.
Name = Basis | Literal["graduating"]
LEAST_ROWS, LEAST_EACH = 300, 30
# The curves come from the last of these years, and the past errors from all of them.
_FITTED_YEARS, _YEARS, _HALF_LIFE_YEARS = 6, 10, 3
_MOST_ROWS = 60_000
_TERM_SPREAD = 0.15


@dataclass(frozen=True)
class Lesson:
    additive: Additive
    # The seasons that have curves of their own.
    seasons: list[str]
    # For each term: whether it is optional, then as in `drift.Shifts`.
    terms: list[tuple[bool, int, str, float, float]]
    group_variances: dict[str, float]
    # Of a student's load, on average.
    failed: float
    withdrawn: float
    correlation: float

    def shifts(self, *, optional: bool) -> drift.Shifts:
        alike = [term[1:] for term in self.terms if term[0] == optional]
        return drift.Shifts(*(np.array([term[n] for term in alike]) for n in range(4)))

    def log_odds(self, rows: pl.DataFrame, basis: Basis) -> Array:
        """For students of one term, at the level that is forecast for it."""
        inputs = features.inputs(rows, basis, self.seasons)
        level = self.shifts(optional=rows["is_optional"][0]).forecast(rows["season"][0])
        return self.additive.log_odds(inputs, features.groupings(rows)) + level


_STORED = TypeAdapter[Lesson | None](Lesson | None)


@dataclass
class Lessons:
    """Each is learnt when first asked for, from what was known on the 1st or as a term settled.

    So a grade that changes in between costs no night a fit, and a backfill gets the same models.
    """

    tonight: Careers

    def __getitem__(self, name: Name) -> Lesson | None:
        """None if too few terms can teach it."""

        def learnt(_: pl.DataFrame) -> pl.DataFrame:
            stored = _STORED.dump_json(learn(self._past, name)).decode()
            return pl.DataFrame({"name": name, "lesson": stored})

        part = pl.DataFrame({"name": name, "inputs": self._inputs})
        kept = self.tonight.ctx.ledger(results.RETURN_MODELS).cached(part, learnt)
        return _STORED.validate_json(kept["lesson"].item())

    @cached_property
    def _then(self) -> Careers:
        tonight = self.tonight
        settled = tonight.calendar.filter(col("settled_on") <= tonight.as_of)["settled_on"]
        return tonight.on(max([tonight.as_of.replace(day=1), *settled]))

    @cached_property
    def _inputs(self) -> str:
        day = self._then.as_of
        return digest_of(day, self._then.digest_until(pl.Series([day])).item())

    @cached_property
    def _past(self) -> pl.DataFrame:
        """The rows to learn from, each with its `age` in years. A graduate cannot leave again."""
        terms = self._then.terms.filter("is_lesson")
        newest = pl.lit(terms["term_start"].max(), pl.Date)
        age = (newest - col("term_start")).dt.total_days() / 365.25
        wanted = self._then.of_terms(terms.filter(age < _YEARS)["place"].to_list())
        rows = features.with_record(self._then, wanted.remove("had_award"))
        return rows.with_columns(age=age, is_kept=IS_KEPT)


def learn(past: pl.DataFrame, name: Name) -> Lesson | None:
    basis: Basis = "record" if name == "graduating" else name
    past = past.with_columns(target="is_kept")
    if name == "graduating":
        past = past.filter("is_kept").with_columns(target=col("next_enrolled_on").is_null())
    elif basis != "record":
        past = past.filter(col("open") <= MOST_OPEN)
    recent = past.filter(col("age") < _FITTED_YEARS)
    hits = int(recent["target"].sum())
    if len(recent) < LEAST_ROWS or min(hits, len(recent) - hits) < LEAST_EACH:
        return None
    # The rows are in the order of a digest, so the first are a random sample of the students.
    rows = recent.head(_MOST_ROWS)
    seasons = rows.remove("is_optional")["season"].unique().sort().to_list()[1:]
    additive = Additive.fit(
        features.inputs(rows, basis, seasons),
        [*features.groupings(rows), features.grouping(rows, "term", _TERM_SPREAD)],
        rows["target"].cast(pl.Float64).to_numpy(),
        0.5 ** (rows["age"].to_numpy() / _HALF_LIFE_YEARS),
    )
    z = additive.log_odds(features.inputs(past, basis, seasons), features.groupings(past))
    # A cohort's own rows helped to fit its stage's effect, which would hide how far it strays.
    stage = features.grouping(past, "stage", 0).effects(additive.effects)
    terms, fitted = _by_term(
        past.select(
            "term_start",
            "place",
            "is_optional",
            "season",
            "target",
            "age",
            *GROUPS,
            z=z,
            stage=stage,
        )
    )
    counts = rows.drop_nulls("courses").select(
        failed=(col("failed") * col("courses")).round(), taken="courses"
    )
    # A whole term's row hides the courses that were withdrawn from.
    usual = recent.remove("is_optional")
    if usual["courses"].count() >= LEAST_ROWS:
        usual = usual.drop_nulls("courses")
    shares = usual.select(col("failed", "withdrawn").mean().fill_null(0).round(9))
    return Lesson(
        additive,
        seasons,
        terms,
        {group: _group_variance(fitted, group) for group in GROUPS},
        failed=shares["failed"][0],
        withdrawn=shares["withdrawn"][0],
        correlation=failures.fit_correlation(*counts.to_numpy().T),
    )


def _by_term(rows: pl.DataFrame) -> tuple[list[tuple[bool, int, str, float, float]], pl.DataFrame]:
    """Each term's shift, and the rows with their chances `p` after it."""
    terms, fitted = [], []
    for own in rows.sort("place", maintain_order=True).partition_by("place"):
        z = own["z"].to_numpy()
        # Half a student each way keeps the shift finite where all or none returned.
        shift = shift_to(z, (int(own["target"].sum()) + 0.5) / (len(own) + 1))
        p = expit(z + shift)
        noise = round(1 / float(p @ (1 - p)), 9)
        start = own["term_start"][0].toordinal()
        terms.append((own["is_optional"][0], start, own["season"][0], shift, noise))
        fitted.append(
            own.with_columns(p=p, p_at_any_stage=expit(z + shift - own["stage"].to_numpy()))
        )
    return terms, pl.concat(fitted)


def _group_variance(rows: pl.DataFrame, group: str) -> float:
    p = col("p_at_any_stage" if group == "cohort" else "p")
    sums = (
        rows.remove("is_optional")
        .drop_nulls(group)
        .group_by("place", group, maintain_order=True)
        .agg(surplus=(col("target") - p).sum(), variance=(p * (1 - p)).sum())
    )
    return drift.group_variance(sums["surplus"].to_numpy(), sums["variance"].to_numpy())
