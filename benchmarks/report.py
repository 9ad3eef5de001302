"""How long the report takes to write for a large simulated university, and to open in Chromium."""

import shutil
import tempfile
import time
from datetime import date
from pathlib import Path

from playwright.sync_api import sync_playwright

from stillhere.flows.config import load_settings
from stillhere.tasks.delivery import report
from stillhere.tasks.delivery.publish import publish
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import Warehouse

AS_OF = date(2024, 5, 19)
# 751 courses in week 13 of 18: one of 2,000 students, and 78,000 enrolments over the rest.
UNIVERSITY = """
USE published;
SELECT setseed(0);
CREATE TEMP TABLE class AS
SELECT 'C' || if(n < 2000, 0, 1 + n % 750) AS course_id, 'S' || n AS student_id FROM range(80000) AS t(n);
INSERT INTO courses SELECT DISTINCT course_id, course_id, NULL, DATE '2024-02-19', DATE '2024-06-23', [], NULL FROM class;
INSERT INTO daily_activity
SELECT class.*, DATE '2024-02-19' + day::INT, 1 + 80 * random() FROM range(91) AS t(day), class WHERE random() < 0.35;
INSERT INTO student_scores BY NAME
SELECT
    *, 'scored' AS status, 91 AS duration, as_of AS last_active_date, 'run' AS run_id,
    p_fail AS risk_score, p_fail / 5 AS p_withdraw_28d,
    1 - p_fail AS p_alive, 0.9 - 0.9 * p_fail AS p_alive_low, 1 - 0.9 * p_fail AS p_alive_high,
    row_number() OVER (PARTITION BY as_of, course_id ORDER BY p_fail DESC) AS risk_rank,
    list_resize([]::TEXT[], round(3 * p_fail)::INT, 'No activity for 12 days; the class median is 2') AS reasons
FROM (SELECT class.*, DATE '2024-05-19' - 7 * week::INT AS as_of, random() AS p_fail FROM range(13) AS t(week), class);
CREATE TEMP TABLE fits AS SELECT course_id, DATE '2024-05-19' AS as_of FROM courses;
INSERT INTO withdrawal_summary BY NAME
SELECT *, false AS finished, 104 AS students, 9 AS withdrawals, 0 AS never_started, 0 AS undated FROM fits;
INSERT INTO dropout_curves
SELECT
    as_of, course_id, day, day > 90, if(day <= 90, 100, NULL), if(day <= 90, day % 10 = 0, NULL),
    if(day <= 90, 1 - day // 10 / 100, NULL), 1 - day / 999, 1 - day / 777, 1 - day / 1333,
    1 / (900 + day), 1 / (1300 + day), 1 / (700 + day)
FROM fits, range(126) AS t(day);
INSERT INTO withdrawal_forecast
SELECT as_of, course_id, 14 + n, as_of + 1 + 7 * n::INT, 0.7, 0, 2, 0.7 * (n + 1), n // 2, n + 2, 0.007, n < 3
FROM fits, range(5) AS t(n);
USE main;
"""  # noqa: E501


def simulate(folder: Path) -> Settings:
    config = folder / "stillhere.toml"
    config.write_text('[sources.none]\nkind = "oulad"\npath = "."\n')
    settings = load_settings(config)
    with Warehouse.in_memory() as db:
        db.connection.execute(UNIVERSITY)
        publish(db, settings)
    return settings


def seconds_to_open(path: Path) -> tuple[float, float]:
    """Until the table can be sorted, and until the last chart is drawn."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(path.as_uri())
        page.locator("figure:not([data-drawn])").last.wait_for(state="detached")
        drawn = page.evaluate("performance.now()")
        ready = page.evaluate(
            "performance.getEntriesByType('navigation')[0].domContentLoadedEventEnd"
        )
    return ready / 1000, drawn / 1000


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        settings = simulate(Path(folder))
        wall, cpu = time.perf_counter(), time.process_time()
        root = report.write(settings, AS_OF).parent
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        sizes = {path.stat().st_ino: path.stat().st_size for path in root.rglob("*")}
        ready, drawn = seconds_to_open(root / "courses/C0/index.html")
    print("| Measure | Value |\n| --- | --- |")
    print(f"| Writing 751 courses and 80,000 rows | {wall:.1f} s ({cpu:.1f} s of CPU) |")
    print(f"| On disk | {sum(sizes.values()) / 1e6:.0f} MB |")
    print(f"| A course of 2,000: table ready | {ready:.2f} s |")
    print(f"| A course of 2,000: all six charts drawn | {drawn:.2f} s |")


if __name__ == "__main__":
    main()
