"""How long the report takes to write for a large simulated university, and to use in Chromium."""

import argparse
import shutil
import tempfile
import time
from datetime import date
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from stillhere.flows.config import load_settings
from stillhere.tasks.delivery import report
from stillhere.tasks.delivery.publish import publish
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import Warehouse

AS_OF = date(2024, 5, 19)
STUDENTS = 20_000
# 751 courses in week 13 of 18, one of them of 2,000 students, and 80,000 enrolments in all. Each of
# the four terms before has as many, and a quarter of today's students were new in each of the last
# four. There are 8 pieces of work a course, 200 advisers, 8 faculties, and lists of 4,000 and 800.
UNIVERSITY = """
USE published;
SELECT setseed(0);
CREATE TEMP TABLE class AS
SELECT
    term, 'C' || if(n < 2000, 0, 1 + n % 750) || '-' || term AS course_id, n % 20000 AS person,
    'S' || (100000 + person + 5000 * term) AS student_id, DATE '2024-02-19' - 182 * term::INT AS start_date,
    if(term = 0, 91, 126) AS days
FROM range(80000) AS t(n), range(5) AS u(term)
QUALIFY row_number() OVER (PARTITION BY course_id, student_id) = 1;
INSERT INTO courses BY NAME
SELECT DISTINCT course_id, course_id AS module, start_date, start_date + 125 AS end_date, []::DATE[] AS break_days FROM class;
INSERT INTO enrolment_history BY NAME
SELECT
    start_date + 140 * late::INT AS as_of, course_id, student_id, 'enrolled' AS state, start_date AS enrolled_on,
    if(late, random() < 0.8, NULL) AS passed, 'F' || person % 8 AS faculty
FROM class, range(2) AS t(late) WHERE late <= term;
INSERT INTO outreach_caseloads SELECT start_date, course_id, student_id, 'A' || person % 200 FROM class WHERE term = 0;
INSERT INTO daily_activity
SELECT course_id, student_id, start_date + day::INT AS date, 1 + 80 * random()
FROM range(126) AS t(day), class WHERE day < days AND random() < 0.25 ORDER BY date;
INSERT INTO deadlines
SELECT start_date, course_id, 'assign:' || piece, NULL, 'assignment', start_date + 14 * piece::INT, true, NULL
FROM courses, range(1, 9) AS t(piece);
INSERT INTO student_work
SELECT start_date + (14 * piece + 7 * marked)::INT AS day, course_id, 'assign:' || piece, student_id,
    if(marked, 'marked', 'handed in'), if(marked, random(), NULL), true
FROM range(1, 9) AS t(piece), range(2) AS u(marked), class
WHERE day <= DATE '2024-05-19' AND (person + piece) % 40 > 0;
INSERT INTO student_scores BY NAME
SELECT
    *, 'scored' AS status, 91 AS duration, 20 AS frequency, (12 * p_fail)::INT AS days_since_active,
    as_of AS last_active_date, 'run' AS run_id, 6 AS work_due, round(p_fail) AS work_missed,
    p_fail AS risk_score, p_fail / 5 AS p_withdraw_28d,
    1 - p_fail AS p_alive, 0.9 - 0.9 * p_fail AS p_alive_low, 1 - 0.9 * p_fail AS p_alive_high,
    row_number() OVER (PARTITION BY as_of, course_id ORDER BY p_fail DESC) AS risk_rank,
    list_resize([]::TEXT[], round(3 * p_fail)::INT, 'No activity for 12 days; the class median is 2') AS reasons
FROM (
    SELECT course_id, student_id, start_date + 7 * week::INT - 1 AS as_of, random() ** 2 AS p_fail
    FROM range(1, 19) AS t(week), class WHERE term <= 1 AND 7 * week <= days
);
CREATE TEMP TABLE riskiest AS
SELECT *, row_number() OVER (ORDER BY p_fail DESC) AS position, []::TEXT[] AS other_courses, false AS replayed
FROM (SELECT DISTINCT ON (student_id) as_of, course_id, student_id, p_fail, reasons FROM student_scores WHERE as_of = DATE '2024-05-19' ORDER BY p_fail DESC);
INSERT INTO outreach_list BY NAME
SELECT *, as_of AS scored_on, p_fail AS risk_score, reasons AS why_now FROM riskiest WHERE position <= 4000;
INSERT INTO enrolment_checks BY NAME
SELECT * EXCLUDE (position, reasons), 'stopped' AS reason, reasons[1] AS note, as_of AS enrolled_on, 21 AS silent_days, false AS do_not_contact
FROM riskiest WHERE position BETWEEN 4001 AND 4800;
INSERT INTO outreach_weeks BY NAME
SELECT DATE '2024-05-19' AS as_of, as_of + 1 AS week_of, false AS replayed, 20000 AS students, 0 AS in_cooldown, 4000 AS listed;
CREATE TEMP TABLE fits AS SELECT course_id, DATE '2024-05-19' AS as_of FROM courses WHERE end_date > as_of;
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
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def simulate(folder: Path) -> Settings:
    """Publish the tables, unless the folder has them from an earlier run."""
    config = folder / "stillhere.toml"
    config.write_text(
        '[sources.none]\nkind = "oulad"\npath = "."\n[report]\ndirectory = "names.csv"\n'
    )
    names = (f"S{100_000 + n},Simulated {n},{n}@example.org\n" for n in range(2 * STUDENTS))
    (folder / "names.csv").write_text("student_id,name,email\n" + "".join(names))
    settings = load_settings(config)
    if not settings.published_dir.exists():
        with Warehouse.in_memory() as db:
            db.connection.execute(UNIVERSITY)
            publish(db, settings)
    return settings


def seconds_to_use(page: Page, root: Path) -> dict[str, float]:
    marks = [time.perf_counter()]
    page.goto((root / "index.html").as_uri())
    page.locator("#students tbody tr").first.wait_for()
    marks.append(time.perf_counter())
    page.locator("#students [type=search]").fill("Simulated 19999")
    page.keyboard.press("Enter")
    page.locator("#student .past").wait_for()
    marks.append(time.perf_counter())
    page.goto((root / "courses/C0-0/index.html").as_uri())
    page.locator("figure:not([data-drawn])").last.wait_for(state="detached")
    marks.append(time.perf_counter())
    labels = [
        "Opening the front page",
        "Finding a student by name, and opening their view",
        "Opening a course of 2,000, with its six charts",
    ]
    return {label: end - start for label, start, end in zip(labels, marks, marks[1:], strict=False)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder to work in, and to use again next time")
    with tempfile.TemporaryDirectory() as scratch:
        folder = parser.parse_args().keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        settings = simulate(folder.absolute())
        wall, cpu = time.perf_counter(), time.process_time()
        root = report.write(settings, AS_OF).parent
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        sizes = {path.stat().st_ino: path.stat().st_size for path in root.rglob("*")}
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=OFFLINE
            )
            seconds = seconds_to_use(browser.new_page(), root)
    print("| Measure | Value |\n| --- | --- |")
    print(f"| Writing the report | {wall:.1f} s ({cpu:.1f} s of CPU) |")
    print(f"| On disk | {sum(sizes.values()) / 1e6:.0f} MB |")
    for label, value in seconds.items():
        print(f"| {label} | {value:.2f} s |")


if __name__ == "__main__":
    main()
