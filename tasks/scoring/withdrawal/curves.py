"""Each course's curve: fitted for the days that it has run, and borrowed for those to come."""

from dataclasses import astuple, dataclass
from datetime import date
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from stillhere.tasks.base.seeds import seed_for
from stillhere.tasks.context import Context
from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.survival import bayes
from stillhere.tasks.models.survival.comparison import compare
from stillhere.tasks.models.survival.eww import EWW
from stillhere.tasks.models.survival.fitting import Fit, maximise
from stillhere.tasks.models.survival.hazard_ratio import HazardRatio
from stillhere.tasks.models.survival.sample import Sample
from stillhere.tasks.scoring.withdrawal.courses import ENOUGH, Course, History, Pool

WEEK = 7
_DRAWS = 400
_TINY = 1e-12


@dataclass(frozen=True)
class _Job:
    sample: Sample
    # A pool that is only borrowed from needs no posterior: the ratio's uncertainty dwarfs it.
    posterior_seed: int | None
    with_baselines: bool

    @cached_property
    def key(self) -> tuple[object, ...]:
        return np.array(astuple(self.sample)).tobytes(), self.posterior_seed, self.with_baselines


@dataclass(frozen=True, eq=False)
class PoolFit:
    """A pool's fits by model, and any draws from EWW's posterior."""

    pool: Pool
    fits: dict[str, Fit]
    draws: EWW | None

    def hazards(self, course: Course) -> Array:
        """The rise in cumulative hazard on each of a course's days: the fit's, then each draw's."""
        return _daily_hazards(self, course.last_day)


@dataclass(frozen=True)
class Curve:
    """`past` describes the days so far. Without it, `borrowed` does, times the `ratio`."""

    course: Course
    past: PoolFit | None
    borrowed: PoolFit | None
    ratio: HazardRatio | None
    # Why a finished course has no curve, or a running one no forecast.
    gap: str | None

    @property
    def source(self) -> PoolFit | None:
        return self.past or self.borrowed

    def hazards(self) -> Array:
        """As `PoolFit.hazards`, with NaN on the days that nothing describes."""
        course = self.course
        hazards = np.full((1 + _DRAWS, course.last_day + 1), np.nan)
        if self.borrowed and self.ratio:
            ratios = np.append(self.ratio.mean, self.ratio.quantiles(_DRAWS))
            hazards = np.outer(ratios, self.borrowed.hazards(course)[0])
        if self.past:
            hazards[:, : course.day + 1] = self.past.hazards(course)[:, : course.day + 1]
        if self.source and course.dated and not course.finished:
            # The forecast must start from those who are really still enrolled, so the days so far
            # keep the curve's shape and are scaled to end there. Day 0 has no withdrawals.
            so_far = hazards[:, 1 : course.day + 1] + _TINY
            observed = -np.log(max(course.kaplan_meier[-1], _TINY))
            hazards[:, 1 : course.day + 1] = so_far * observed / so_far.sum(axis=1, keepdims=True)
        return hazards


def fit_curves(ctx: Context, wanted: dict[date, list[str]]) -> dict[date, list[Curve]]:
    """Each date's courses. A pool is fitted once, however many courses and dates share it."""
    plans = {as_of: _Plan.of(History(ctx.db, as_of), ids, as_of) for as_of, ids in wanted.items()}
    jobs = {job.key: job for plan in plans.values() for job in plan.jobs.values()}
    results = dict(
        zip(jobs, ctx.each(_fit, list(jobs.values()), "Fitting withdrawal curves"), strict=True)
    )
    return {
        as_of: plan.curves(
            {pool: PoolFit(pool, *results[job.key]) for pool, job in plan.jobs.items()}
        )
        for as_of, plan in plans.items()
    }


@dataclass(frozen=True)
class _Plan:
    """One date's courses, each with the pool for its past and the one that it borrows from."""

    history: History
    courses: list[tuple[Course, Pool | None, Pool | None]]
    jobs: dict[Pool, _Job]

    @classmethod
    def of(cls, history: History, course_ids: list[str], as_of: date) -> Self:
        courses = []
        for course in map(history.courses.__getitem__, course_ids):
            reference = history.reference(course)
            # What is borrowed, scaled to a small course, suits it better than its running peers.
            borrows_all = reference and course.withdrawals < ENOUGH
            courses.append((course, None if borrows_all else history.peers(course), reference))
        _, peers, references = zip(*courses, strict=True)
        compared = {pool for course, pool, _ in courses if course.finished}
        jobs = {
            pool: _Job(pool.sample(), seed_for(pool.scope, pool.name, as_of), pool in compared)
            for pool in dict.fromkeys(peers)
            if pool
        } | {pool: _Job(pool.sample(), None, False) for pool in dict.fromkeys(references) if pool}
        return cls(history, courses, jobs)

    def curves(self, fitted: dict[Pool | None, PoolFit]) -> list[Curve]:
        history, curves = self.history, []
        for course, past, reference in self.courses:
            borrowed = fitted.get(reference)
            earlier = history.earlier_offerings(course)
            ratio = _ratio(course, earlier, borrowed) if borrowed else None
            gap = None if (past if course.finished else reference) else history.lacking(course)
            curves.append(Curve(course, fitted.get(past), borrowed, ratio, gap))
        return curves


def by_week(daily: Array) -> Array:
    return np.add.reduceat(daily, np.arange(0, daily.size, WEEK))


# A term's pool serves hundreds of courses of the same length.
@lru_cache(maxsize=8)
def _daily_hazards(source: PoolFit, last_day: int) -> Array:
    fit = source.fits["eww"]
    # Outside its data, so flexible a curve can do anything.
    times = np.linspace(0, source.pool.last_day, last_day + 1)
    times = times.clip(fit.sample.onset, fit.sample.horizon)
    models = [fit.model, source.draws] if source.draws else [fit.model]
    cumulative = np.vstack([model.cumulative_hazard(times) for model in models])
    return np.diff(cumulative, prepend=cumulative[:, :1]).clip(min=0)


def _fit(job: _Job) -> tuple[dict[str, Fit], EWW | None]:
    fits = compare(job.sample) if job.with_baselines else {"eww": maximise(EWW, job.sample)}
    if job.posterior_seed is None:
        return fits, None
    chain = bayes.around(fits["eww"], seed=job.posterior_seed).posterior.draws
    return fits, EWW(*chain[np.linspace(0, len(chain) - 1, _DRAWS, dtype=int)].T[..., None])


def _ratio(course: Course, earlier: list[Course], borrowed: PoolFit) -> HazardRatio:
    def expected(offering: Course) -> Array:
        return offering.daily[0] * borrowed.hazards(offering)[0, : offering.day + 1]

    return HazardRatio.given(
        weekly=by_week(course.daily[1]),
        weekly_expected=by_week(expected(course)) * course.dated,
        earlier=sum(offering.withdrawals for offering in earlier),
        earlier_expected=sum(expected(offering).sum() for offering in earlier),
    )
