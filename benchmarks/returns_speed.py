"""What thirty years of records for 100,000 students add to an ordinary night.

Two copies of a small simulated university play the same nights, each with new log rows and a new
extract. One also has the old records, in a file that stays as it is, and scores everyone's return.
"""

import argparse
import inspect
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import polars as pl
from polars import col

from stillhere.flows import nightly
from stillhere.tasks.simulation import AS_OF, TINY, careers, replay
from stillhere.tasks.simulation.clock import day_number
from stillhere.tasks.simulation.config import config_text
from stillhere.tasks.simulation.world import World

SMALL = replace(TINY, students=8000, extract_every=1, finished_terms=1)
OLD = replace(SMALL, earlier_years=30)
# In mid-week. The first night loads and learns.
NIGHTS = [AS_OF - timedelta(days) for days in (5, 4, 3)]


def write_records(folder: Path, drawn: pl.DataFrame, night: int) -> None:
    day, exports = day_number(NIGHTS[night]), folder / "exports"
    is_running = col("term") == SMALL.terms[-1].name
    terms = careers.term_extract(drawn, day)
    # A few leave each night, so that the running term's rows change.
    parts = {"now": terms.filter(is_running).slice(10 * night)}
    if not night:
        parts["old"] = terms.remove(is_running)
        careers.awards(drawn, day).write_parquet(exports / "degrees.parquet")
    for name, rows in parts.items():
        rows.write_parquet(exports / f"terms_{name}.parquet")
    settings = config_text(OLD, "parquet").replace("terms.parquet", "terms_*.parquet")
    (folder / "stillhere.toml").write_text(settings)


def run(folder: Path, night: int) -> Counter[str]:
    """A night's seconds of CPU by step, without Prefect, whose cost does not grow with the data."""
    seconds = Counter[str]()

    def timed(name: str, work: partial[object], after: Sequence[object] = ()) -> object:
        start = time.process_time()
        result = work()
        seconds[name] += time.process_time() - start
        return result

    start, clock = time.process_time(), time.perf_counter()
    with patch.multiple(nightly, as_task=timed, conclude=lambda record: record):
        inspect.unwrap(nightly.nightly.fn)(folder / "stillhere.toml", NIGHTS[night])
    seconds.update({"CPU": time.process_time() - start, "elapsed": time.perf_counter() - clock})
    return seconds


def main(root: Path) -> None:
    drawn = careers.draw_careers(World.draw(OLD))
    print(f"{drawn['student_id'].n_unique():,} students, and {len(drawn):,} of their terms.")
    folders = root / "without", root / "with"
    exports = zip(*(replay(folder, SMALL, NIGHTS, "parquet") for folder in folders), strict=True)
    for night, _ in enumerate(exports):
        write_records(folders[1], drawn, night)
        without, added = (run(folder, night) for folder in folders)
        added.subtract(without)
        most = ", ".join(f"{name} {seconds:.1f}" for name, seconds in added.most_common(10))
        print(f"Night {night + 1} takes {without['CPU']:.1f} s of CPU. The records add: {most}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="keep the projects here")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        main((options.folder or Path(scratch)).absolute())
