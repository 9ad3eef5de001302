"""The card swipes at the door of one module's lectures."""

import numpy as np
import polars as pl
from scipy.special import expit

from stillhere.tasks.simulation.behaviour import present
from stillhere.tasks.simulation.roster import WITH_SWIPES
from stillhere.tasks.simulation.university import BREAK, LAST_DAY
from stillhere.tasks.simulation.world import World

_TERM = np.arange(LAST_DAY + 1)
# Mondays, Wednesdays and Fridays.
_LECTURE_DAYS = _TERM[np.isin(_TERM % 7, [0, 2, 4]) & ((BREAK[0] > _TERM) | (BREAK[1] < _TERM))]


def swipes(world: World, until: int) -> pl.DataFrame:
    """One row per student and lecture that they came to, up to the end of a day."""
    students = world.enrolments.filter(module=WITH_SWIPES)
    days = students["start"].to_numpy() + _LECTURE_DAYS[:, None]
    chance = np.where(
        students["prefers_lectures"], 0.92, expit(0.8 * students["effort"].to_numpy())
    )
    came = world.university.random("swipes").random(days.shape) < chance
    lecture, who = np.nonzero(came & present(students, days) & (days <= until))
    return (
        students.select("student_id", "course_id")[who]
        .with_columns(date=pl.Series(days[lecture, who]).cast(pl.Date))
        .sort("date", "student_id")
    )
