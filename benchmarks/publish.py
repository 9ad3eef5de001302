"""Publishing one night's scores on top of a short history and a long one.

The peer is the plain way to publish atomically: write every table again, to DuckDB and Parquet.
"""

import argparse
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from stillhere.flows.config import load_settings
from stillhere.tasks.delivery.publish import publish
from stillhere.tasks.warehouse import Warehouse

COURSES = """
INSERT INTO published.courses (course_id, module, start_date, end_date, break_days)
SELECT 'C' || range, 'C' || range, '2022-01-01', '2023-12-31', [] FROM range(751)
"""
# Simulated scores. Random numbers do not compress, as real probabilities do not.
NIGHT = """
INSERT INTO published.student_scores (
    as_of, course_id, student_id, status, frequency, recency, duration, days_since_active, clicks,
    last_active_date, p_alive, p_alive_low, p_alive_high, expected_active_days_14d, p_engaged,
    p_withdraw_28d, p_fail, risk_score, risk_rank, reasons, method, model_version, run_id
)
SELECT
    DATE '2021-12-31' + $night::INT, 'C' || range * 751 // $rows, 10000000 + range * 7 % 20000,
    'scored', hash(range) % 60, hash(range) % 90, 90, range % 9, hash(range) % 2000,
    DATE '2022-01-01' + (range % 90)::INT, random(), random(), random(), random(), random(),
    random(), random(), random(), range % 93,
    if(range % 4 = 0, ['No activity for ' || range % 30 || ' days; the class median is 2'], []),
    'forest', 'a1b2c3', 'run-' || $night
FROM range($rows)
"""


def seconds(work: Callable[[], object]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def measure(folder: Path, rows: int, nights: list[int]) -> None:
    (folder / "stillhere.toml").write_text('[sources.ou]\nkind = "oulad"\npath = "."\n')
    settings = load_settings(folder / "stillhere.toml")
    print("| Night | Score rows | Publish, s (CPU) | Rewriting all, s (CPU) | Ratio |")
    print("| ---: | ---: | ---: | ---: | ---: |")
    with Warehouse.open(settings.warehouse_file) as db:
        db.connection.execute(COURSES)
        for night in range(1, max(nights) + 1):
            if night + 1 in nights:
                shutil.rmtree(settings.published_dir, ignore_errors=True)
                whole = seconds(lambda: publish(db, settings))
            db.connection.execute(NIGHT, {"night": night, "rows": rows})
            # The night before is published too, so that there is a version before last to patch.
            if night + 1 in nights:
                publish(db, settings)
            if night in nights:
                ours = seconds(lambda: publish(db, settings))
                print(
                    f"| {night} | {night * rows:,} | {ours[0]:.1f} ({ours[1]:.1f}) "
                    f"| {whole[0]:.1f} ({whole[1]:.1f}) | {whole[0] / ours[0]:.1f} |",
                    flush=True,
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=70_000, help="score rows a night")
    parser.add_argument("--nights", type=int, nargs="+", default=[3, 365])
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        measure(Path(scratch), arguments.rows, arguments.nights)
