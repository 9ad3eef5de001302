"""A small university's exports on any day, in memory, with any incidents."""

from collections.abc import Iterable
from datetime import date, timedelta
from functools import cache
from itertools import takewhile
from operator import attrgetter

import polars as pl

from stillhere.tasks.simulation.clock import day_date, day_number
from stillhere.tasks.simulation.config import config_text
from stillhere.tasks.simulation.events import log_table
from stillhere.tasks.simulation.gradebook import gradebook_tables
from stillhere.tasks.simulation.incidents.incident import Exports, Incident
from stillhere.tasks.simulation.incidents.moodle_rows import LOG
from stillhere.tasks.simulation.incidents.moodle_site import MoodleSite
from stillhere.tasks.simulation.log import daily_logs
from stillhere.tasks.simulation.registrars import extract, extract_days
from stillhere.tasks.simulation.site import site_tables
from stillhere.tasks.simulation.university import University
from stillhere.tasks.simulation.world import World


class Timeline:
    """The days from the site's opening to `last_day`."""

    def __init__(self, university: University, last_day: date) -> None:
        self.world = world = World.draw(university)
        last = day_number(last_day)
        self._logs = dict(takewhile(lambda daily: daily[0] <= last, daily_logs(world)))
        self._extracts = {
            day_date(day): extract(world, day, starts)
            for day, starts in extract_days(world).items()
            if day <= last
        }
        self._after = cache(self._play)

    def exports(self, day: date, incidents: Iterable[Incident] = ()) -> Exports:
        """The exports at the end of a day, after those of the incidents that have happened."""
        happened = sorted((each for each in incidents if each.on <= day), key=attrgetter("on"))
        return self._after(day, tuple(happened)).copy()

    def _play(self, day: date, incidents: tuple[Incident, ...]) -> Exports:
        if not incidents:
            return self._undisturbed(day)
        *earlier, last = incidents
        exports = self.exports(day, earlier)
        last.apply(exports, self.exports(last.on - timedelta(1), earlier))
        return exports

    def _undisturbed(self, day: date) -> Exports:
        world, number = self.world, day_number(day)
        log = pl.concat([rows for arrives, rows in self._logs.items() if arrives <= number])
        gradebook = {name: rows.collect() for name, rows in gradebook_tables(world, number).items()}
        tables = site_tables(world, number) | gradebook | {LOG: log_table(log.rechunk())}
        return Exports(
            day,
            config_text(world.university, "parquet"),
            MoodleSite(tables),
            {dated: rows for dated, rows in self._extracts.items() if dated <= day},
        )
