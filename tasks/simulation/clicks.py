"""A week of students' browsing, with its weekends, deadlines, break and bursts."""

import numpy as np
import polars as pl

from stillhere.tasks.simulation.behaviour import present
from stillhere.tasks.simulation.clock import HOUR, midnight
from stillhere.tasks.simulation.coursework import DUE_DAYS, SYLLABUS
from stillhere.tasks.simulation.events import KIND, ORIGIN, events
from stillhere.tasks.simulation.university import BREAK, COURSE_OPENS, LAST_DAY

MOST_CLICKS = 1500
WEEKDAYS = np.array([1.2, 1.15, 1.1, 1.05, 0.9, 0.45, 0.65])
# How the starts of visits are spread over the hours of a day.
HOURS = np.array([2, 1, 0.3, 0.1, 0.1, 0.2, 0.5, 1, 3, 6, 8, 8, 7, 8, 8, 8, 7, 5, 5, 6, 7, 6, 5, 4])

_HOME = len(SYLLABUS)
_PAGE_KINDS = pl.Series([*(tool for tool, _ in SYLLABUS), "home"], dtype=KIND)
_PAGE_WEIGHTS = {"quiz": 8, "assign": 3, "forum": 8, "resource": 4, "page": 3, "home": 28}
_PAGES = np.repeat(np.arange(_HOME + 1), [_PAGE_WEIGHTS[kind] for kind in _PAGE_KINDS])


def pull_of_the_day(day: np.ndarray) -> np.ndarray:
    """How strongly each day of the term draws students in, where 1 is an ordinary day."""
    pull = WEEKDAYS[day % 7]
    for due in (*DUE_DAYS, LAST_DAY - 5):  # The last is the exam.
        pull = pull * np.where((due - 2 <= day) & (day <= due), 1.5, 1)
    quiet = (day < 0) | ((BREAK[0] <= day) & (day <= BREAK[1]))
    return np.where(quiet, 0.2, 1) * pull * ((day >= COURSE_OPENS) & (day <= LAST_DAY))


def draw_clicks(
    rng: np.random.Generator,
    monday: int,
    enrolments: pl.DataFrame,
    work: pl.DataFrame,
    activities: pl.DataFrame,
) -> pl.DataFrame:
    """The pages that one term's students view in the week. Handing in work means a visit."""
    days = monday + np.arange(7)[:, None]
    # Students fade in the fortnight before they leave, and everyone has good and bad weeks.
    fading = np.clip((enrolments["left_on"].to_numpy() - days) / 14, 0.35, 1)
    mood = rng.gamma(6, 1 / 6, enrolments.height)
    pull = pull_of_the_day(days - enrolments["start"][0])
    rate = enrolments["visit_rate"].to_numpy() * pull * fading * mood
    active = (rng.exponential(size=rate.shape) < rate) & present(enrolments, days)
    working = work.filter(pl.col("day").is_between(monday, monday + 6), pl.col("begun_at") > 0)
    position = np.searchsorted(enrolments["enrolment"], working["enrolment"])
    active[working["day"].to_numpy() - monday, position] = True

    weekday, who = np.nonzero(active)
    level, spread = (enrolments[name].to_numpy()[who] for name in ("click_level", "click_spread"))
    clicks = np.clip(rng.lognormal(level, spread).round(), 1, MOST_CLICKS).astype(np.int64)
    midnights = np.array([midnight(monday + n) for n in range(8)])
    length = np.minimum(20 * clicks, 3 * HOUR)
    hour = rng.choice(24, len(who), p=HOURS / HOURS.sum()) + rng.random(len(who))
    # A visit stays within its day, and after the enrolments that are made just past midnight.
    first, last = midnights[weekday] + 60, midnights[weekday + 1] - length
    begins = first + (last - first) * hour / 24
    on_phone = rng.random(len(who)) < 0.12

    visit = np.repeat(np.arange(len(who)), clicks)
    page = _PAGES[rng.integers(len(_PAGES), size=len(visit))]
    views = enrolments.select("enrolment", "user", "course")[who[visit]].with_columns(
        at=(begins[visit] + length[visit] * rng.random(len(visit))).astype(np.int64),
        kind=_PAGE_KINDS.gather(page),
        origin=pl.Series(["web", "ws"], dtype=ORIGIN).gather(on_phone[visit].astype(np.int8)),
        slot=page,
    )
    views = views.join(
        activities.select("course", "slot", "cm", "instance"),
        on=["course", "slot"],
        how="left",
        maintain_order="left",
    )
    same = {name: pl.col(name) for name in ("at", "origin", "cm", "enrolment")}
    return events(views, pl.col("kind"), object=pl.col("instance"), **same)
