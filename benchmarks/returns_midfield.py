"""Returning next term at the three universities of the MIDFIELD practice data.

Each is written as a registrar's extract and a file of awards, loaded by `stillhere run`, and then
scored on the first day of each term, and with the results of the test terms. Every score uses only
what was known on its date. The truth is worked out here from the two source tables.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

import polars as pl
from polars import col
from sklearn.metrics import roc_auc_score

from stillhere.flows.config import load_settings
from stillhere.tasks.context import Context
from stillhere.tasks.scoring import returns
from stillhere.tasks.warehouse import Warehouse

DATA = Path(os.environ.get("STILLHERE_SHARED", "../shared")).resolve() / "data" / "midfield"
TESTED = {"B": (20143, 20171), "C": (20091, 20113), "J": (20061, 20083)}
# The data have no dates. A code is the academic year, then 1 for autumn, 3 for spring, and 4 to 6
# for summers. Each has the years after the academic year's first, and its first and last days.
SEASONS = {
    1: (0, (8, 25), (12, 15)),
    3: (1, (1, 15), (5, 10)),
    4: (1, (5, 20), (8, 10)),
    5: (1, (5, 20), (6, 28)),
    6: (1, (7, 1), (8, 10)),
}
RESULTS_LAG = timedelta(21)
LEAST_COHORT = 30
SOURCES = """
[sources.records]
kind = "registrar"
path = "terms.csv"

[sources.degrees]
kind = "awards"
path = "degrees.csv"
"""


def span(term: int) -> tuple[date, date]:
    later, first, last = SEASONS[term % 10]
    return date(term // 10 + later, *first), date(term // 10 + later, *last)


def write_project(folder: Path, terms: pl.DataFrame, degrees: pl.DataFrame) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    terms.drop("institution").write_csv(folder / "terms.csv")
    degrees.write_csv(folder / "degrees.csv")
    calendar = "".join(
        "[terms.{}]\nstart = {}\nend = {}\n".format(term, *span(term))
        + "optional = true\n" * (term % 10 > 3)
        for term in sorted({*terms["term"], *degrees["term"]})
    )
    (folder / "stillhere.toml").write_text(SOURCES + calendar)
    return folder / "stillhere.toml"


def truth_of(terms: pl.DataFrame, degrees: pl.DataFrame) -> pl.DataFrame:
    season = col("term") % 10
    enrolled = terms.select("student_id", following="term", is_back=True)
    is_back = col("is_back").fill_null(value=False)
    return (
        terms.with_columns(
            following=col("term") - season + pl.when(season == 1).then(3).otherwise(11)
        )
        .join(enrolled, ["student_id", "following"], how="left")
        .join(degrees.rename({"term": "degree"}), "student_id", how="left")
        .with_columns(
            cohort=col("term").min().over("student_id"),
            truth=pl.when(col("degree").is_between("term", "following", closed="left"))
            .then(pl.lit("graduated"))
            .when(is_back)
            .then(pl.lit("returned"))
            .when(col("degree") < col("term"))
            .then(pl.lit("graduated"))
            .otherwise(pl.lit("left")),
        )
        .with_columns(
            col("student_id", "term", "cohort").cast(pl.String), kept=col("truth") != "left"
        )
    )


def replay(folder: Path, university: str, terms: pl.DataFrame, degrees: pl.DataFrame) -> None:
    """Leave the published rows in the folder, as Parquet."""
    config, (first, last) = write_project(folder, terms, degrees), TESTED[university]
    end = span(terms["term"].max())[1] + RESULTS_LAG
    command = [Path(sys.executable).with_name("stillhere"), "run", "--config", config]
    if not (folder / "published").exists():
        subprocess.run([*command, "--as-of", str(end)], check=True, stdout=subprocess.DEVNULL)
    required = [term for term in terms["term"].unique().sort() if term % 10 <= 3 and term <= last]
    days = [span(term)[0] for term in required]
    days += [span(term)[1] + RESULTS_LAG for term in required if term >= first]
    settings = load_settings(config)
    with Warehouse.open(settings.warehouse_file) as db:
        done = db.connection.table("published.return_forecast").pl()["as_of"]
        for day in sorted(set(days) - set(done)):
            with db.transaction():
                returns.score(Context(db, settings), day, is_last=day == max(days))
        for table in ("student_terms", "return_scores", "return_forecast"):
            db.connection.table(f"published.{table}").pl().write_parquet(
                folder / f"{table}.parquet"
            )


def measure(folder: Path, university: str, truth: pl.DataFrame) -> tuple[dict, pl.DataFrame]:
    """The university's figures, and each forecast of a term's first day beside what happened."""
    first, last = TESTED[university]
    student_terms, scores, forecast = (
        pl.read_parquet(folder / f"{table}.parquet")
        for table in ("student_terms", "return_scores", "return_forecast")
    )
    both = truth.join(student_terms, ["student_id", "term"], how="full", coalesce=True)
    counts = both.group_by("term").agg(
        ours=(col("outcome") == "returned").sum(), theirs=(col("truth") == "returned").sum()
    )
    starts = {str(term): span(term)[0] for term in map(int, truth["term"].unique())}
    is_start = col("as_of") == col("term").replace_strict(starts, default=None)
    is_tested = col("term").cast(int).is_between(first, last) & (col("term").cast(int) % 10 <= 3)
    tested = scores.filter(is_tested).join(truth, ["student_id", "term"])
    graded = tested.remove(is_start)
    figures = {
        "university": university,
        "terms": len(counts),
        "with the same count of returners": (counts["ours"] == counts["theirs"]).sum(),
        "rows that differ": both.select((col("outcome") != col("truth")).sum()).item(),
    }
    for name, rows in {
        "AUROC, first day": tested.filter(is_start),
        "with results": graded,
        "without known graduates": graded.remove(basis="graduated"),
    }.items():
        figures[name] = roc_auc_score(rows["kept"], rows["p_return"])

    groups = {"all": pl.lit("all"), "cohort": col("cohort"), "programme": col("programme")}
    actual = pl.concat(
        truth.group_by("term", group_name=name).agg(col("kept").sum(), group_by=pl.lit(group))
        for group, name in groups.items()
    )
    judged = forecast.filter(is_start, ~col("is_optional")).drop_nulls("rate")
    judged = judged.join(actual, ["term", "group_by", "group_name"])
    return figures, judged.with_columns(university=pl.lit(university), is_tested=is_tested)


def summary(judged: pl.DataFrame, *by: str) -> pl.DataFrame:
    actual, has_last_year = col("kept") / col("students"), col("last_year_rate").is_not_null()
    return (
        judged.group_by(by)
        .agg(
            forecasts=pl.len(),
            covered=col("kept").is_between("expected_low", "expected_high").mean(),
            width=100 * (col("rate_high") - col("rate_low")).median(),
            error=100 * (col("rate") - actual).abs().filter(has_last_year).mean(),
            as_last_year=100 * (col("last_year_rate") - actual).abs().mean(),
        )
        .sort(by)
    )


def main(root: Path) -> None:
    every_term, every_degree = (
        pl.read_parquet(DATA / f"{n}.parquet") for n in ("terms", "degrees")
    )
    figures, forecasts = [], []
    for university in TESTED:
        terms, folder = every_term.filter(institution=university), root / university
        degrees = every_degree.join(terms, "student_id", "semi")
        if not (folder / "return_forecast.parquet").exists():
            replay(folder, university, terms, degrees)
        own, judged = measure(folder, university, truth_of(terms, degrees))
        figures.append(own)
        forecasts.append(judged)
    judged, table = pl.concat(forecasts), pl.DataFrame(figures)
    large = judged.filter(col("students") >= LEAST_COHORT)
    with pl.Config(tbl_rows=-1, tbl_cols=-1, float_precision=3, tbl_width_chars=160):
        print(table, table.select(pl.selectors.float().mean()), sep="\n")
        print(f"Every term, groups of {LEAST_COHORT} or more. Widths and errors are in points.")
        print(summary(large, "group_by"), summary(large, "group_by", "university"), sep="\n")
        print("Every term, groups of any size.", summary(judged, "group_by"), sep="\n")
        tested = large.filter("is_tested")
        print("The test terms.", summary(tested, "group_by", "university"), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, nargs="?", help="keep the projects here, and reuse them"
    )
    with tempfile.TemporaryDirectory() as scratch:
        main((parser.parse_args().folder or Path(scratch)).absolute())
