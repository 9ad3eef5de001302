"""The site's log, drawn a week at a time so that its size never decides the memory used."""

from collections.abc import Iterator
from itertools import count

import numpy as np
import polars as pl

from stillhere.tasks.simulation.background import course_events, record_events, site_events
from stillhere.tasks.simulation.clicks import draw_clicks
from stillhere.tasks.simulation.clock import HOUR, midnight
from stillhere.tasks.simulation.university import COURSE_OPENS, LAST_DAY
from stillhere.tasks.simulation.world import World

BUFFER_SECONDS = 40


def daily_logs(world: World) -> Iterator[tuple[int, pl.DataFrame]]:
    """Each day from the site's first, without end, and the events that reach the table on it.

    Moodle buffers its writes, so ids are not in order of time. Some of a day's last events
    appear only the next day, under ids lower than ones already seen. That never happens on a
    Sunday, so an export made at the end of a week is complete.
    """
    records = record_events(world)
    terms = world.online.partition_by("start", as_dict=True)
    work = world.work.select("enrolment", "day", "begun_at")
    next_id = 1
    for monday in count(world.first_day, 7):
        rng = world.university.random("week", monday)
        midnights = np.array([midnight(monday + n) for n in range(8)])
        first, last = np.searchsorted(records["at"], midnights[[0, -1]])
        parts = [records[int(first) : int(last)], site_events(rng, monday, world.students)]
        for (start,), enrolments in terms.items():
            if start + COURSE_OPENS <= monday <= start + LAST_DAY:
                parts.append(draw_clicks(rng, monday, enrolments, work, world.activities))
                parts.append(course_events(rng, monday, enrolments))
        week = pl.concat(parts)

        written = week["at"].to_numpy() + rng.integers(BUFFER_SECONDS, size=week.height)
        week = week[np.argsort(written, kind="stable")]
        at = week["at"].to_numpy()
        weekday = np.searchsorted(midnights, at, side="right") - 1
        late = (weekday < 6) & (midnights[weekday + 1] - at < HOUR // 2)
        late &= rng.random(week.height) < world.university.late_share
        week = week.with_columns(id=next_id + np.arange(week.height), day=monday + weekday)
        next_id += week.height
        for n in range(7):
            yield monday + n, week.filter(weekday + late == n)
