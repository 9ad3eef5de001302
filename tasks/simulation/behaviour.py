"""How each student behaves in each course: when they come, pause, leave and withdraw."""

import numpy as np
import polars as pl
from scipy.special import expit

from stillhere.tasks.simulation.chance import some
from stillhere.tasks.simulation.clock import NEVER
from stillhere.tasks.simulation.roster import LARGEST, WITH_SWIPES
from stillhere.tasks.simulation.university import (
    COURSE_OPENS,
    ENROLMENT_OPENS,
    LAST_DAY,
    LAST_REFUND_DAY,
    University,
)

# The frailest leave first, so it takes more than twice the hazard to lose twice as many.
_TROUBLE = 2.55


def draw_behaviour(university: University, classes: pl.DataFrame) -> pl.DataFrame:
    """Add each enrolment's habits and its days, which are NEVER for what does not happen.

    A student can be active from `enrolled_on` to the day before `left_on`, except from `paused_on`
    to the day before `back_on`. Leaving is silent: only some who leave go on to withdraw.
    """
    rng = university.random("behaviour")
    count = classes.height
    everyone = np.ones(count, dtype=bool)
    start, opens = classes["start"].to_numpy(), classes["opens"].to_numpy()
    effort = 0.8 * classes["diligence"].to_numpy() + 0.6 * rng.normal(size=count)
    effort += _shared_effort(university, classes)

    late = some(rng, everyone, 0.05)
    enrolled = opens + np.where(
        late, rng.integers(1, 12, count), rng.integers(ENROLMENT_OPENS, COURSE_OPENS, count)
    )

    frailty = np.exp(-0.75 * effort - 0.25 * classes["ability"].to_numpy())
    frailty *= np.where(classes["is_troubled"], _TROUBLE, 1)
    stay = np.ceil(900 * (rng.exponential(size=count) / frailty) ** 1.1)
    left = np.maximum(enrolled, opens) + stay
    left = np.where(some(rng, everyone, 0.025), enrolled, left)  # They never come at all.
    left = np.where(left <= LAST_DAY - 14, left, NEVER).astype(np.int64)

    withdrew = np.maximum(left, opens) + np.ceil(rng.gamma(1.6, 7, count)).astype(np.int64)
    withdraws = some(rng, withdrew <= LAST_DAY - 7, 0.65)
    withdrew = np.where(withdraws, withdrew, NEVER)
    unenrolled = some(rng, withdraws, 0.7)
    suspended = some(rng, withdraws & ~unenrolled, 0.5)

    paused = np.where(rng.random(count) < 0.12, rng.integers(7, 100, count), NEVER)
    back = paused + rng.integers(8, 22, count)
    # Those in a late section stay away until it begins.
    paused, back = np.where(opens, 0, paused), np.where(opens, opens, back)

    largest = (classes["module"] == LARGEST).to_numpy()
    # A log-normal with a spread of 1.4 has a mean of 2.65 medians, as in the paper's course.
    # The student's own level takes 0.5 of it, and the day takes the rest.
    level = np.log(np.where(largest, university.largest_class_clicks, university.usual_clicks))
    level += 0.2 * (effort - 0.45) + 0.46 * rng.normal(size=count)

    has_swipes = (classes["module"] == WITH_SWIPES).to_numpy()
    prefers_lectures = some(university.random("lectures"), has_swipes, university.lecture_goers)
    visit_rate = 1.3 * expit(-1.5 + 0.6 * effort + 0.4 * rng.normal(size=count))

    def on(day: np.ndarray) -> np.ndarray:
        return np.minimum(start + day, NEVER)

    return classes.with_columns(
        effort=effort,
        prefers_lectures=prefers_lectures,
        visit_rate=np.where(prefers_lectures, 0.02, 1) * visit_rate,
        click_level=level,
        click_spread=np.where(largest, 1.33, 0.8),
        enrolled_on=on(enrolled),
        left_on=on(left),
        paused_on=on(paused),
        back_on=on(back),
        withdrawn_on=on(withdrew),
        refunded=withdrew <= opens + LAST_REFUND_DAY,
        unenrolled_on=on(np.where(unenrolled, withdrew, NEVER)),
        suspended_on=on(np.where(suspended, withdrew, NEVER)),
    ).with_columns(unenrolled_on=pl.min_horizontal("unenrolled_on", "deleted_on"))


def _shared_effort(university: University, classes: pl.DataFrame) -> np.ndarray:
    """What each enrolment has in common with its class and its term."""
    rng, shared = university.random("offerings"), np.zeros(classes.height)
    for group, share in (("course_id", 1), ("term", 0.5)):
        number = classes[group].rank("dense").to_numpy()
        shared += share * rng.normal(size=number.max())[number - 1]
    return university.offering_spread * shared


def present(enrolments: pl.DataFrame, day: np.ndarray) -> np.ndarray:
    """Whether each student is taking part on a day. The last axis of `day` is the enrolment."""
    enrolled, left, paused, back = (
        enrolments[name].to_numpy() for name in ("enrolled_on", "left_on", "paused_on", "back_on")
    )
    return (enrolled <= day) & (day < left) & ((day < paused) | (back <= day))
