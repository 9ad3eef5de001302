"""How well course_health forecasts a course's results, and how often its flags are right.

`oulad` forecasts the rate of not passing in 2014J. `simulated` watches a whole term, night by
night, of a university where courses vary between offerings and a few lose twice as many students.
"""

import argparse
import time
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import duckdb
import polars as pl
from polars import col

from benchmarks.engagement_data import DATA, ingested, print_markdown
from stillhere.flows.backfill import backfill
from stillhere.tasks.features import snapshots
from stillhere.tasks.scoring import health
from stillhere.tasks.scoring.health.flags import THRESHOLDS
from stillhere.tasks.simulation import LARGE, University, simulate
from stillhere.tasks.simulation.university import LAST_DAY
from stillhere.tasks.simulation.world import World

START, DAYS = date(2014, 10, 1), (49, 112)
# Only the days of activity matter here, so each has about one click.
VARIED = replace(
    LARGE,
    usual_clicks=0.3,
    largest_class_clicks=0.3,
    extract_every=7,
    offering_spread=0.2,
    troubled_modules=40,
)


def oulad(folder: Path) -> None:
    config = folder / "stillhere.toml"
    config.write_text(f"[sources.ou]\nkind = 'oulad'\npath = '{DATA / 'oulad'}'\n")
    first, last = (START + timedelta(day - 1) for day in DAYS)
    backfill(config, first, last, every=(last - first).days)
    with duckdb.connect(folder / "published/stillhere.duckdb", read_only=True) as published:
        rows = published.table("course_health").order("as_of, course_id").pl()
    results = pl.read_parquet(DATA / "oulad/studentInfo.parquet")
    truth = results.group_by(course_id=pl.format("{}-{}", "code_module", "code_presentation")).agg(
        truth=col("final_result").is_in(["Fail", "Withdrawn"]).mean()
    )
    year_before = truth.select(col("course_id").str.replace("2013", "2014"), year_before="truth")
    rows = rows.join(truth, "course_id", maintain_order="left")
    again = rows.join(year_before.filter(truth["course_id"].str.contains("2013")), "course_id")
    print(rows.select("as_of", "course_id", "^fail_rate.*$", "last_fail_rate", "truth", "flags"))
    parts = {f"Day {day}": rows.filter(as_of=START + timedelta(day - 1)) for day in DAYS}
    print_markdown(
        ["Mean error, in points", "Forecast", "Last offering", "In the 90% interval"],
        ([name, *_errors(part)] for name, part in (parts | {"Both": rows}).items()),
    )
    forecast, before, _ = _errors(again.with_columns(last_fail_rate="year_before"))
    print(f"In modules that also ran a year before: {forecast}, against {before} for that rate.")


def _errors(rows: pl.DataFrame) -> list[str]:
    rows = rows.drop_nulls(["fail_rate", "last_fail_rate"])
    errors = rows.select((col("fail_rate", "last_fail_rate") - col("truth")).abs().mean()).row(0)
    covered = rows.filter(col("truth").is_between("fail_rate_low", "fail_rate_high"))
    return [*(f"{100 * error:.2f}" for error in errors), f"{len(covered)} of {len(rows)}"]


def simulated(folder: Path, university: University) -> None:
    term = university.terms[-1]
    config = folder / "stillhere.toml"
    if not config.exists():
        simulate(folder, university, term.day(LAST_DAY), "parquet")
    seconds = []
    with ingested(config, term.day(LAST_DAY)) as ctx:
        for as_of in map(term.day, range(LAST_DAY + 1)):
            running, began = snapshots.running(ctx.db, as_of), time.process_time()
            health.update(ctx, running, health.count(ctx, running))
            seconds.append(time.process_time() - began)
        rows = ctx.db.connection.table("published.course_health").pl()
    print(f"Seconds of CPU: {seconds[0]:.1f} on the first night, then a median of ", end="")
    print(f"{median(seconds[1:]):.2f} and at most {max(seconds[1:]):.2f}.\n")

    counted = col("outcome").is_in(["passed", "failed", "withdrawn"])
    truth = (
        World.draw(university)
        .enrolments.filter(counted, term=term.name)
        .group_by("course_id")
        .agg(
            col("is_troubled").first(),
            lost=(col("outcome") == "withdrawn").mean(),
            truth=(col("outcome") != "passed").mean(),
        )
    )
    rows = rows.join(truth, "course_id").with_columns(
        day=(col("as_of") - term.start).dt.total_days()
    )
    parts = {
        "Unchanged": rows.filter(~col("is_troubled")),
        "Twice as many are expected to withdraw": rows.filter("is_troubled"),
        "And twice the usual do": rows.filter(
            "is_troubled", col("lost") >= 2 * col("usual_withdrawn_rate").max().over("course_id")
        ),
    }
    signs = [f"For {sign}" for sign in THRESHOLDS]
    print_markdown(
        ["", "Courses", "Withdrew", "Ever flagged", *signs, "On a night", "Median first day"],
        ([name, *_flags(part)] for name, part in parts.items()),
    )
    print_markdown(
        ["Without scores, mean error", "Forecast", "Last offering", "In the 90% interval"],
        ([f"Day {day}", *_errors(rows.filter(day=day - 1))] for day in DAYS),
    )


def _flags(rows: pl.DataFrame) -> list[str]:
    courses = rows.group_by("course_id").agg(
        col("lost").first(),
        col("flagged").any(),
        *(col("flags").list.contains(sign).any().alias(sign) for sign in THRESHOLDS),
        nightly=col("flagged").mean(),
        first=col("day").filter("flagged").min(),
    )
    shares = courses.drop("course_id", "first").mean().row(0)
    return [str(len(courses)), *(f"{each:.1%}" for each in shares), str(courses["first"].median())]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["oulad", "simulated"])
    parser.add_argument("--modules", type=int, default=VARIED.modules)
    parser.add_argument("--troubled", type=int, default=VARIED.troubled_modules)
    parser.add_argument("--seed", type=int, default=VARIED.seed)
    parser.add_argument("--keep", type=Path, help="work in this folder, and use what it holds")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch, pl.Config(tbl_rows=20, float_precision=3):
        work = (options.keep or Path(scratch)).absolute()
        work.mkdir(exist_ok=True)
        if options.what == "oulad":
            oulad(work)
        else:
            sizes = {"modules": options.modules, "troubled_modules": options.troubled}
            simulated(work, replace(VARIED, seed=options.seed, **sizes))
