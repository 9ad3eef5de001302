"""How many of those listed on OULAD go on to fail, and the trial's estimator in simulation."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from stillhere.tasks.models.trial import estimate_effect

OULAD = Path(os.environ.get("STILLHERE_SHARED", "../shared")).resolve() / "data" / "oulad"
TRIALS = 4000


def failing_among_listed() -> str:
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder) / "stillhere.toml"
        config.write_text(
            f'[sources.ou]\nkind = "oulad"\npath = {json.dumps(str(OULAD))}\n'
            "[outreach]\ncapacity = 300\n"
        )
        command = Path(sys.executable).with_name("stillhere")
        subprocess.run([command, "run", "--as-of", "2014-11-18"], cwd=folder, check=True)
        listed = pl.read_parquet(Path(folder) / "published/parquet/outreach_list/*.parquet")
    failed = (
        pl.read_parquet(OULAD / "studentInfo.parquet")
        .filter(pl.col("final_result").is_in(["Fail", "Withdrawn"]), code_presentation="2014J")
        .select(pl.col("id_student").cast(pl.String))
    )
    failing = listed["student_id"].is_in(failed["id_student"].implode()).sum()
    return f"{failing} of the {len(listed)} students listed ({failing / len(listed):.1%}) failed."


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


def main() -> None:
    print("| Students | True effect | Mean estimate | Interval covers it | Effect declared |")
    print("| --- | --- | --- | --- | --- |")
    for students in (200, 2000):
        for lift in (0, 0.1):
            print(simulated_trials(students, lift))
    print(failing_among_listed())


if __name__ == "__main__":
    main()
