"""Curves as rows of the published tables. NaN in an array stands for NULL."""

import json
from collections.abc import Iterator
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from stillhere.tasks.base.seeds import seed_for
from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.survival.hazard_ratio import INTERVAL
from stillhere.tasks.scoring.withdrawal.courses import ENOUGH, Course
from stillhere.tasks.scoring.withdrawal.curves import WEEK, Curve, PoolFit, by_week

_PEAK_WEEKS = 3
_FORECAST_FIGURES = (
    *(f"{name}{end}" for name in ("expected", "cumulative") for end in ("", "_low", "_high")),
    "hazard",
    "is_peak",
)


def tables(as_of: date, curves: list[Curve]) -> dict[str, pl.DataFrame]:
    """The rows of each table, by its name."""
    days, weeks, summaries, fits, models = [], [], [], [], []
    bands: dict[object, dict[str, Array]] = {}
    for curve in curves:
        key = {"as_of": as_of, "course_id": curve.course.course_id}
        # Hundreds of small finished courses may have one pool's curve.
        alike = (curve.past, curve.course.last_day) if curve.course.finished else key["course_id"]
        if alike not in bands:
            bands[alike] = _bands(curve.hazards())
        note, columns = _note(curve), _days(curve.course) | bands[alike]
        days.append((curve.course.course_id, columns))
        summaries.append(key | _summary(curve, columns) | {"note": note})
        if curve.source:
            fits.append(key | _fit(curve.source, curve.course) | {"note": note})
        if not curve.course.finished:
            weeks.append((curve.course.course_id, _weeks(curve, as_of)))
        elif curve.past:
            models += [key | row for row in _models(curve.past, curve.course)]
    return {
        "dropout_curves": _stacked(days, as_of),
        "withdrawal_forecast": _stacked(weeks, as_of),
        "withdrawal_summary": pl.DataFrame(summaries, infer_schema_length=None),
        "withdrawal_models": pl.DataFrame(models, infer_schema_length=None),
        "course_fits": pl.DataFrame(fits, infer_schema_length=None),
    }


def _stacked(parts: list[tuple[str, dict[str, Any]]], as_of: date) -> pl.DataFrame:
    """One frame from each course's columns; a frame per course would cost more than its fit."""
    if not parts:
        return pl.DataFrame()
    course_ids, columns = zip(*parts, strict=True)
    stacked = {name: np.concatenate([part[name] for part in columns]) for name in columns[0]}
    rows = [len(next(iter(part.values()))) for part in columns]
    frame = pl.DataFrame(stacked | {"course_id": np.repeat(course_ids, rows)}, nan_to_null=True)
    return frame.with_columns(as_of=as_of)


def _days(course: Course) -> dict[str, Any]:
    day = np.arange(course.last_day + 1)
    observed = np.full((3, day.size), np.nan)
    if course.dated:
        observed[:, : course.day + 1] = *course.daily, course.kaplan_meier
    return {
        "day": day,
        "is_forecast": day > course.day,
        **dict(zip(("at_risk", "withdrawals", "kaplan_meier"), observed, strict=True)),
    }


def _bands(hazards: Array) -> dict[str, Array]:
    survival = np.exp(-hazards.cumsum(axis=1))
    return _banded("survival", survival) | _banded("hazard", -np.expm1(-hazards))


def _banded(name: str, rows: Array) -> dict[str, Array]:
    """Row 0 with the interval of the others, widened to hold it: a maximum can sit off-centre."""
    low, high = np.sort(rows[1:], axis=0)[[int(q * (len(rows) - 1)) for q in INTERVAL]]
    return {
        name: rows[0],
        f"{name}_low": np.minimum(low, rows[0]),
        f"{name}_high": np.maximum(high, rows[0]),
    }


def _weeks(curve: Curve, as_of: date) -> dict[str, Any]:
    course = curve.course
    weeks = np.arange((course.day + 1) // WEEK, course.last_day // WEEK + 1)
    calendar = {"week": weeks + 1, "week_start": np.datetime64(course.start_date) + WEEK * weeks}
    if not (curve.borrowed and curve.ratio):
        return calendar | {name: np.full(weeks.size, np.nan) for name in _FORECAST_FIGURES}
    daily = curve.borrowed.hazards(course)[0]
    hazards = by_week(daily * (np.arange(daily.size) > course.day))[weeks]
    ahead = curve.ratio.project(hazards, course.enrolled, seed_for(course.course_id, as_of))
    figures = (
        *(ahead.expected, ahead.low, ahead.high),
        *(ahead.expected.cumsum(), ahead.cumulative_low, ahead.cumulative_high),
        -np.expm1(-curve.ratio.mean * hazards),
        np.argsort(-hazards, kind="stable").argsort() < _PEAK_WEEKS,
    )
    return calendar | dict(zip(_FORECAST_FIGURES, np.array(figures, float), strict=True))


def _summary(curve: Curve, days: dict[str, Any]) -> dict[str, Any]:
    course = curve.course
    gaps = np.abs(days["survival"] - days["kaplan_meier"])
    return {
        "finished": course.finished,
        "students": int(course.spells[:, 3].sum()),
        "withdrawals": course.withdrawals,
        "never_started": course.never_started,
        "undated": course.undated,
        "fitted_to": curve.source.pool.scope if curve.source else None,
        "borrowed_from": curve.borrowed.pool.scope if curve.borrowed else None,
        "level": curve.ratio.mean if curve.ratio else None,
        "km_distance": float(np.nanmax(gaps)) if np.isfinite(gaps).any() else None,
        "median_day": _first(days["survival"] <= 0.5),
        "leavers_median_day": _first(
            days["withdrawals"].cumsum() >= max(course.withdrawals / 2, 1)
        ),
    }


def _first(days: np.ndarray) -> int | None:
    return int(days.argmax()) if days.any() else None


def _fit(source: PoolFit, course: Course) -> dict[str, Any]:
    fit = source.fits["eww"]
    # The rate is per day of this course, which a pool may have stretched.
    units = {"nu": source.pool.last_day / course.last_day}
    parameters, errors = (
        json.dumps({name: value * units.get(name, 1) for name, value in values.items()})
        for values in (fit.model.parameters, fit.standard_errors)
    )
    return {
        "model": "eww",
        "parameters": parameters,
        "standard_errors": errors,
        "unidentified": list(fit.unidentified),
        "log_likelihood": fit.log_likelihood,
        "method": "mle",
        "converged": fit.converged,
        "students": fit.sample.size,
    }


def _models(source: PoolFit, course: Course) -> Iterator[dict[str, Any]]:
    stretch = source.pool.last_day / course.last_day
    for name, fit in source.fits.items():
        yield {
            "model": name,
            "fitted_to": source.pool.scope,
            "parameter_count": len(fit.model.names()),
            "log_likelihood": fit.log_likelihood,
            "aic": fit.aic,
            "bic": fit.bic,
            "km_distance": fit.distance,
            "median_day": None if fit.median is None else fit.median / stretch,
            "leavers_median_day": fit.median_among_leavers / stretch,
            "converged": fit.converged,
        }


def _note(curve: Curve) -> str | None:
    past, borrowed = curve.past, curve.borrowed
    sentences = []
    if past and past.pool.scope != "course":
        sentences.append(
            f"With under {ENOUGH} withdrawals of its own, the course takes the pooled curve of "
            f"its {past.pool.scope} ({past.pool.withdrawals} withdrawals)."
        )
    if borrowed:
        sentences.append(
            f"The {'rest of the curve' if past else 'curve'} is borrowed from the "
            f"{borrowed.pool.scope}'s finished courses ({borrowed.pool.withdrawals} withdrawals) "
            "and scaled to this one."
        )
    if curve.gap:
        missing = "curve" if curve.course.finished else "forecast"
        sentences.append(f"There is no {missing}: {curve.gap}.")
    return " ".join(sentences) or None
