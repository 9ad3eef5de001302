"""How well p_return is calibrated in each month of a simulated term, where failing makes leaving
likelier. The university has two finished terms on Moodle, and six years of the registrar's before.
"""

import argparse
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import duckdb
import polars as pl
from polars import col
from sklearn.metrics import roc_auc_score

from stillhere.tasks.simulation import University, simulate

UNIVERSITY = University(
    students=7500,
    modules=25,
    largest_class=400,
    usual_class=300,
    largest_class_clicks=1,
    usual_clicks=1,
    extract_every=14,
    earlier_years=6,
    students_by_term=True,
)
# Days of the term: one in each month, one while results are awaited, and the last before the next.
FIRST_DAY, EVERY, DATES = 6, 28, 6
BINS = 5
SETTINGS = '\n[grid]\nrecipes = ["active_days"]\n'


def error_by_bins(scores: pl.DataFrame, truth: str) -> float:
    """The mean gap between p_return and the truth, over equal bins of p_return."""
    bins = (col("p_return").rank("ordinal") - 1) * BINS // pl.len()
    gaps = scores.group_by(bins.alias("bin")).agg(gap=(col("p_return") - col(truth)).mean().abs())
    return gaps.select(pl.mean("gap")).item()


def main(folder: Path, seed: int) -> None:
    university = replace(UNIVERSITY, seed=seed)
    term = university.terms[-1]
    first, last = term.day(FIRST_DAY), term.day(FIRST_DAY + EVERY * (DATES - 1))
    truth = simulate(folder, university, last, "parquet")
    with truth.config.open("a") as config:
        config.write(SETTINGS)
    command = [Path(sys.executable).with_name("stillhere"), "backfill", "--config", truth.config]
    dates = ["--from", str(first), "--to", str(last), "--every", str(EVERY)]
    subprocess.run([*command, *dates], check=True, stdout=subprocess.DEVNULL)
    with duckdb.connect(folder / "published" / "stillhere.duckdb", read_only=True) as published:
        scores = published.table("return_scores").pl()
        forecast = published.table("return_forecast").pl().filter(group_by="all")

    assert truth.careers is not None
    back = truth.careers.filter(term=university.next_term.name)["student_id"].implode()
    outcomes = truth.careers.filter(term=term.name).select(
        "student_id",
        kept=col("graduates") | col("student_id").is_in(back),
        chance=1 - col("p_leave"),
    )
    scores = scores.join(outcomes, "student_id").sort("as_of")
    on_moodle = scores.filter(basis="courses")["student_id"].implode()
    groups = {"all": scores, "on Moodle": scores.filter(col("student_id").is_in(on_moodle))}
    rows = [
        {
            "students": name,
            "day": (day["as_of"][0] - term.start).days,
            "count": len(day),
            "p_return": day["p_return"].mean(),
            "returned": day["kept"].mean(),
            "true chance": day["chance"].mean(),
            "error": error_by_bins(day, "kept"),
            "error against the true chances": error_by_bins(day, "chance"),
            "AUROC": roc_auc_score(day["kept"], day["p_return"]),
            "not yet enrolled": day["not_yet_enrolled"].sum(),
            "of whom left": (~day.filter("not_yet_enrolled")["kept"]).mean(),
        }
        for name, group in groups.items()
        for day in group.partition_by("as_of")
    ]
    with pl.Config(tbl_rows=-1, tbl_cols=-1, float_precision=3, tbl_width_chars=160):
        print(pl.DataFrame(rows))
        print(forecast.select("as_of", "rate", "rate_low", "rate_high").sort("as_of"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="keep the project here")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main((options.folder or Path(scratch)).absolute(), options.seed)
