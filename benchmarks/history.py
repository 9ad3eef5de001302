"""Imitating years of nightly runs in a project that has had one or two.

The earlier nights have the students who were enrolled, in the courses that were running. Their
scores and fits are copies of the last night's. Before the first course, the first year's courses
are repeated under other ids.
"""

import argparse
import shutil
from pathlib import Path

from stillhere.flows.config import load_settings
from stillhere.tasks.delivery import report
from stillhere.tasks.delivery.publish import publish
from stillhere.tasks.operations.maintenance import integrity
from stillhere.tasks.warehouse import Warehouse, results
from stillhere.tasks.warehouse.ledger import Ledger

CALENDAR = """
CREATE TEMP TABLE scored_dates AS SELECT part AS course_id, day AS as_of FROM ledger WHERE result = 'scores';
SET VARIABLE first_night = (SELECT min(as_of) FROM scored_dates);
SET VARIABLE last_night = (SELECT max(as_of) FROM scored_dates);

CREATE TEMP TABLE nights AS
WITH days AS (
    SELECT course_id, module, date, (date - start_date) % 7 = 6 AS ends_a_week, min(date) OVER () AS first_day
    FROM course_days JOIN courses USING (course_id)
    WHERE date BETWEEN start_date AND getvariable('last_night')
)
SELECT
    date - 364 * back::INT AS as_of,
    if(back = 0, course_id, course_id || '-less-' || back) AS course_id,
    course_id AS class_of,
    running AS copy_of,
    ends_a_week,
    strftime(as_of + 1, '%Y%m%dT020000000-0000') AS run_id
FROM days
JOIN range({years} + 1) AS years(back) ON back = 0 OR date < first_day + 364
JOIN (
    SELECT module, min(course_id) AS running FROM courses SEMI JOIN scored_dates USING (course_id) GROUP BY module
) USING (module)
WHERE as_of BETWEEN getvariable('last_night') - 365 * {years} AND getvariable('first_night') - 1
ORDER BY as_of, course_id;

CREATE TEMP TABLE dates AS SELECT DISTINCT as_of, run_id FROM nights ORDER BY as_of;

CREATE TEMP TABLE examples AS
SELECT {columns}, row_number() OVER () - 1 AS example
FROM published.student_scores WHERE as_of = getvariable('last_night');

CREATE TEMP TABLE classes AS
SELECT
    course_id AS class_of, student_id, min(withdrawn_on) AS withdrawn_on,
    row_number() OVER (ORDER BY course_id, student_id) AS seat
FROM enrolments WHERE state <> 'staff' GROUP BY course_id, student_id;
"""  # noqa: E501
# Only the keys are sorted, and a month at a time. Real nights store their rows in order of date.
MONTH_OF_SCORES = """
CREATE OR REPLACE TEMP TABLE seats AS
SELECT
    as_of, course_id, student_id, run_id,
    (seat + (as_of - DATE '1970-01-01')) % (SELECT count(*) FROM examples) AS example
FROM nights JOIN classes USING (class_of)
WHERE date_trunc('month', as_of) = '{month}' AND coalesce(withdrawn_on > as_of, true)
ORDER BY as_of, seat;

INSERT INTO published.student_scores BY NAME SELECT * EXCLUDE example FROM seats JOIN examples USING (example);
"""  # noqa: E501
BY_COURSE = """
INSERT INTO published.{table}
WITH latest AS (FROM published.{table} WHERE {rows} QUALIFY as_of = max(as_of) OVER (PARTITION BY course_id))
SELECT latest.* REPLACE (nights.as_of AS as_of, nights.course_id AS course_id)
FROM nights
JOIN latest ON latest.course_id = copy_of
ANTI JOIN (FROM published.{table} WHERE {rows}) AS stored
    ON stored.course_id = nights.course_id AND stored.as_of = nights.as_of
WHERE {nights}
ORDER BY nights.as_of, nights.course_id
"""  # noqa: E501
# Each table, which of its rows to copy, and on which nights.
COURSE_TABLES = [
    ("course_fits", "model <> 'eww'", "true"),
    ("course_fits", "model = 'eww'", "ends_a_week"),
    ("dropout_curves", "true", "ends_a_week"),
    ("withdrawal_forecast", "true", "ends_a_week"),
    ("withdrawal_summary", "true", "ends_a_week"),
]
BY_DATE = """
INSERT INTO published.{table}
SELECT latest.* REPLACE (dates.as_of AS as_of{others})
FROM dates, (FROM published.{table} QUALIFY as_of = max(as_of) OVER ()) AS latest
WHERE {nights}
ORDER BY dates.as_of
"""
WEEKLY = "(latest.as_of - dates.as_of) % 7 = 0 AND dates.as_of < latest.as_of"
# Each table, its other columns that change, and on which nights it grows.
DATE_TABLES = [
    ("student_summary", "", "true"),
    ("outreach_list", "", WEEKLY),
    ("enrolment_checks", "", WEEKLY),
    ("outreach_weeks", ", week_of - (latest.as_of - dates.as_of)::INT AS week_of", WEEKLY),
    ("data_quality", ", dates.run_id AS run_id", "true"),
]
EVERY_COLUMN = "* EXCLUDE (as_of, course_id, student_id, run_id)"
# Enough for the weekly change in risk, and for the risks by week in the report.
FEW_COLUMNS = "status, duration, p_fail, risk_score, risk_rank, model_version"
RUNS = ("runs", ", dates.run_id AS run_id", "true")


def add_history(folder: Path, years: int, *, thin: bool = False) -> None:
    """Fill the tables that grow from night to night, back from the project's first, and publish.

    `thin` leaves most of the scores' columns NULL. That is quicker, but understates the sizes.
    """
    settings = load_settings(folder / "stillhere.toml")
    with Warehouse.open(settings.warehouse_file, memory_limit="4GB") as db:
        execute = db.connection.execute
        execute(CALENDAR.format(years=years, columns=FEW_COLUMNS if thin else EVERY_COLUMN))
        months = execute("SELECT DISTINCT date_trunc('month', as_of) FROM dates ORDER BY 1")
        for (month,) in months.fetchall():
            execute(MONTH_OF_SCORES.format(month=month))
        for table, rows, nights in COURSE_TABLES:
            execute(BY_COURSE.format(table=table, rows=rows, nights=nights))
        for table, others, nights in DATE_TABLES:
            execute(BY_DATE.format(table=table, others=others, nights=nights))
        scores = Ledger(db, results.SCORES, settings)
        scores.record(
            scores.outdated(db.connection.sql("SELECT course_id, as_of FROM nights").pl())
        )

        # Twice, since after years of nights the version before last has the history too.
        shutil.rmtree(settings.published_dir)
        publish(db, settings)
        table, others, nights = RUNS
        execute(BY_DATE.format(table=table, others=others, nights=nights))
        publish(db, settings)
        # The night before would have left what a report keeps of finished courses.
        report.write(settings, None, db)
    # Or the next run would first test every block of a file that has changed behind its back.
    integrity.note_closed(settings)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a project that has been run, and can be spoilt")
    parser.add_argument("--years", type=int, default=3)
    parser.add_argument("--thin", action="store_true", help="leave most columns of scores NULL")
    options = parser.parse_args()
    add_history(options.folder.absolute(), options.years, thin=options.thin)
