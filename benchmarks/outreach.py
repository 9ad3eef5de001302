"""A term of weekly lists on OULAD and on the demo, and the trial's estimator in simulation.

Give `oulad`, `demo` or `trial` to run only that part.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import duckdb
import numpy as np
import polars as pl

from stillhere.flows.config import load_settings
from stillhere.flows.evaluate import print_rules
from stillhere.tasks.models.trial import estimate_effect
from stillhere.tasks.outreach import comparison
from stillhere.tasks.outreach.enrolments import with_circumstances
from stillhere.tasks.simulation import DEMO, simulate
from stillhere.tasks.warehouse import Warehouse

OULAD = Path(os.environ.get("STILLHERE_SHARED", "../shared")).resolve() / "data" / "oulad"
TRIALS = 4000
ENROLMENT = ["course_id", "student_id"]
# Failing students who are silent for 28 days, and how many had been on neither list by then.
DROPPED = """
WITH gone AS (
    SELECT course_id, student_id, min(as_of) AS since
    FROM student_scores JOIN outcomes USING (course_id, student_id)
    WHERE failed AND days_since_active >= 28
    GROUP BY ALL
)
SELECT count(*), count(*) FILTER (NOT EXISTS (
    FROM (
        SELECT course_id, student_id, as_of FROM outreach_list
        UNION ALL SELECT course_id, student_id, as_of FROM enrolment_checks
    ) AS seen
    WHERE seen.course_id = gone.course_id AND seen.student_id = gone.student_id AND as_of <= since
))
FROM gone
"""
LISTED = """
SELECT student_id, failed, frequency, days_since_active
FROM outreach_list
JOIN student_scores USING (as_of, course_id, student_id)
JOIN outcomes USING (course_id, student_id)
"""


def oulad(folder: Path) -> None:
    (folder / "stillhere.toml").write_text(
        f'[sources.ou]\nkind = "oulad"\npath = {json.dumps(str(OULAD))}\n'
        "[outreach]\ncapacity = 70\n"
    )
    outcomes = pl.read_parquet(OULAD / "studentInfo.parquet").select(
        course_id=pl.format("{}-{}", "code_module", "code_presentation"),
        student_id=pl.col("id_student").cast(pl.String),
        failed=pl.col("final_result").is_in(["Fail", "Withdrawn"]),
    )
    term_of_lists(folder, date(2014, 10, 12), date(2015, 4, 12), outcomes)


def demo(folder: Path) -> None:
    """The demo's running term, played to its end, with the simulator's own outcomes."""
    term = DEMO.terms[-1]
    truth = simulate(folder, DEMO, term.day(125), "parquet")
    # A refund or a vanished record is how some who slip away leave, so they count as failing.
    failed = ~pl.col("outcome").is_in(["passed", "unknown"])
    outcomes = truth.enrolments.select(*ENROLMENT, failed=failed)
    term_of_lists(folder, term.day(6), term.day(118), outcomes)


def term_of_lists(folder: Path, first: date, last: date, outcomes: pl.DataFrame) -> None:
    """Measure the lists that a backfill publishes, beside other rules on the same scores."""
    command = [Path(sys.executable).with_name("stillhere"), "backfill", "--every", "7"]
    subprocess.run([*command, "--from", str(first), "--to", str(last)], cwd=folder, check=True)
    settings = load_settings(folder / "stillhere.toml")
    with duckdb.connect(settings.published_dir / "stillhere.duckdb", read_only=True) as published:
        published.register("outcomes", outcomes.to_arrow())
        ours = comparison.measure(published.sql(LISTED).pl())
        [(gone, dropped)] = published.sql(DROPPED).fetchall()

    def weeks(db: Warehouse) -> Iterator[pl.DataFrame]:
        for days in range(0, (last - first).days + 1, 7):
            as_of = first + timedelta(days)
            scores = db.query("outreach/scores", as_of=as_of).filter(status="scored")
            yield with_circumstances(db, scores.join(outcomes, ENROLMENT), as_of)

    with Warehouse.open(settings.warehouse_file, read_only=True) as db:
        rules = comparison.compare(list(weeks(db)), settings.outreach.places, settings.outreach)
    print_rules(rules.update(ours.with_columns(in_use=True), on="in_use"))
    print(f"Of {gone:,} failing enrolments silent for 28 days, {dropped:,} were on neither list.")


def simulated_trials(students: int, lift: float) -> str:
    """Passing, with a fifth held out and a risk score that is only roughly right."""
    random = np.random.default_rng(0)
    effects = []
    for _ in range(TRIALS):
        risk = random.beta(4, 2, students)
        listed = random.random(students) < 0.8
        passed = random.random(students) < 0.8 * (1 - risk) + lift * listed
        score = risk + random.normal(0, 0.1, students)
        effects.append(
            estimate_effect(1.0 * passed, listed, np.full(students, 0.8), score[:, None])
        )
    estimate = np.mean([effect.estimate for effect in effects])
    covered = np.mean([effect.low < lift < effect.high for effect in effects])
    found = np.mean([effect.low > 0 or effect.high < 0 for effect in effects])
    return f"| {students:,} | {lift:.2f} | {estimate:z.3f} | {covered:.1%} | {found:.1%} |"


def trial(_: Path) -> None:
    print("| Students | True effect | Mean estimate | Interval covers it | Effect declared |")
    print("| --- | --- | --- | --- | --- |")
    for students in (200, 2000):
        for lift in (0, 0.1):
            print(simulated_trials(students, lift))


if __name__ == "__main__":
    for part in (trial, demo, oulad):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
