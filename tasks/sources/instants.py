"""Columns of times as Unix seconds."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import polars as pl
from pydantic import Field

from stillhere.tasks.base.scratch import scratch_folder
from stillhere.tasks.settings.section import Zone
from stillhere.tasks.settings.source import Bearing
from stillhere.tasks.sources.dates import Days, Order, cells_of, wall_clock
from stillhere.tasks.sources.mapping import ASK_FOR_ORDER
from stillhere.tasks.sources.zones import SITE_ZONE

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

SourceZone = Annotated[
    Zone | None,
    Bearing.WHERE_USED,
    Field(description="The time zone of times that state none, if it is not the university's."),
]


@dataclass(frozen=True)
class Times:
    """How one file's times are read. A date with no time is that day at the university."""

    intake: "Intake"
    file: str
    order: Order | None
    zone: str | None = None
    # Whether only the day is kept, which for a local time is the same in any zone.
    as_days: bool = False

    def seconds(self, texts: pl.DataFrame, rows: pl.Series) -> pl.DataFrame:
        """Each column as Unix seconds, or null. `rows` are the rows' numbers, for messages."""
        cells = cells_of(texts, rows)
        seconds = self._seconds(cells, self._days(cells.lazy()))
        height = texts.height
        return pl.DataFrame(
            {name: seconds.slice(n * height, height) for n, name in enumerate(texts.columns)}
        )

    @contextmanager
    def of_batches(
        self, batches: Iterable[pl.DataFrame], column: str
    ) -> Iterator[tuple[pl.LazyFrame, Iterator[pl.DataFrame]]]:
        """The whole file, and its batches with a column's `seconds` added.

        The last row may settle how the first is read, so all wait on disk until it has been seen.
        """
        with scratch_folder() as folder:
            paths: list[Path] = []
            for rows in batches:
                paths.append(Path(folder, f"{len(paths)}.arrow"))
                cells = cells_of(rows.select(column), rows["row"]).to_struct()
                rows.with_columns(cells=cells).write_ipc(paths[-1], compression="lz4")
            whole = pl.scan_ipc(paths, glob=False)
            days = self._days(whole.select("cells").unnest("cells"))

            def timed(path: Path) -> pl.DataFrame:
                rows = pl.scan_ipc(path, glob=False).collect()
                cells = rows.drop_in_place("cells").struct.unnest()
                return rows.with_columns(seconds=self._seconds(cells, days))

            yield whole, map(timed, paths)

    def _days(self, cells: pl.LazyFrame) -> pl.DataFrame:
        zones = list(dict.fromkeys(filter(None, [self.zone, self.intake.settings.timezone])))
        days = Days(cells, self.file, zones)
        # Older releases ignored a zone's name, so its rows would be stored beside themselves.
        is_upgrade = self.intake.before.assumptions is None and not self.as_days
        if is_upgrade and days.named_zones() - {zones[0].lower()}:
            self.intake.misread.add("timezone")
        return days.read(self.order, ASK_FOR_ORDER)

    def _seconds(self, cells: pl.DataFrame, days: pl.DataFrame) -> pl.Series:
        university = self.intake.settings.timezone
        zone, time = self.zone or university, pl.col("time")
        times = wall_clock(cells, days, zone).with_columns(cells["has_clock"])
        self._note_zones(times.drop_nulls("time").drop("time").unique())
        seconds = (
            pl.when("has_clock").then(_in_zone(time, zone)).otherwise(_in_zone(time, university))
        )
        return times.select(seconds).to_series()

    def _note_zones(self, times: pl.DataFrame) -> None:
        """Only rows that needed a time zone mind a change to it."""
        local = times.remove("is_absolute")
        if self.as_days:
            needs_site = times["is_instant"].any()
        else:
            needs_site = local.height > 0 and not (self.zone and local["has_clock"].all())
            if local.height:
                self.intake.use("timezone")
        if needs_site:
            self.intake.use(SITE_ZONE)


def _in_zone(clock: pl.Expr, zone: str) -> pl.Expr:
    """A wall-clock time as Unix seconds. One that daylight saving skips is an hour later."""
    readings = (
        time.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null").dt.epoch("s")
        for time in (clock, clock + pl.duration(hours=1))
    )
    return pl.coalesce(readings)
