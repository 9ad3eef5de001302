"""The simulated university as other platforms than Moodle would export it."""

from datetime import date
from pathlib import Path

import polars as pl

from stillhere.tasks.simulation.clock import day_date, day_number
from stillhere.tasks.simulation.config import config_text
from stillhere.tasks.simulation.export import CONFIG, EXPORTS
from stillhere.tasks.simulation.log import daily_logs
from stillhere.tasks.simulation.platforms import brightspace, canvas, plain, xapi
from stillhere.tasks.simulation.registrars import extract, extract_days
from stillhere.tasks.simulation.university import University
from stillhere.tasks.simulation.world import World

PLATFORMS = {"canvas": canvas, "brightspace": brightspace, "xapi": xapi, "plain": plain}


def simulate_on(platform: str, folder: Path, university: University, as_of: date) -> None:
    """Write stillhere.toml, and in exports/ the state at the end of the as-of date."""
    world, day, writer = World.draw(university), day_number(as_of), PLATFORMS[platform]
    exports = folder / EXPORTS
    for name in (platform, university.registrar):
        (exports / name).mkdir(parents=True, exist_ok=True)
    logs = daily_logs(world)
    log = pl.concat(next(logs)[1] for _ in range(world.first_day, day + 1))
    writer.write(exports / platform, world, log, day)
    for extract_day, starts in extract_days(world).items():
        if extract_day <= day:
            path = (
                exports
                / university.registrar
                / f"{university.registrar}_{day_date(extract_day)}.csv"
            )
            extract(world, extract_day, starts).write_csv(path)
    (folder / CONFIG).write_text(config_text(university, "csv", writer.SOURCES), encoding="utf-8")
