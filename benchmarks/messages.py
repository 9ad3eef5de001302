"""Messages: whom reminders reach on OULAD, the trial's intervals in simulation, and a large night.

Give `oulad`, `trial` or `speed` to run only that part.
"""

import json
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
from polars import col

from benchmarks.outreach import OULAD
from stillhere.flows.config import load_settings
from stillhere.tasks import messages
from stillhere.tasks.base.seeds import draws
from stillhere.tasks.context import Context
from stillhere.tasks.delivery import facts
from stillhere.tasks.delivery.letters import drafts
from stillhere.tasks.delivery.letters.wording import Writer
from stillhere.tasks.delivery.publish import publish
from stillhere.tasks.messages import rule
from stillhere.tasks.messages import trial as randomised
from stillhere.tasks.outreach.enrolments import with_circumstances
from stillhere.tasks.outreach.rule import STOPPED_DAYS
from stillhere.tasks.settings.messages import DEADLINE, MessageSettings
from stillhere.tasks.simulation import DEMO, responses
from stillhere.tasks.simulation.world import World
from stillhere.tasks.warehouse import Warehouse

SUNDAYS = pl.date_range(date(2014, 10, 5), date(2015, 6, 21), "1w", eager=True).to_list()
TRIALS = 1000
BUDGET = 0.2


def oulad(folder: Path) -> None:
    (folder / "stillhere.toml").write_text(
        f'[sources.ou]\nkind = "oulad"\npath = {json.dumps(str(OULAD))}\n'
        "[outreach]\ncapacity = 70\n"
    )
    command = [Path(sys.executable).with_name("stillhere"), "backfill", "--every", "7"]
    dates = ["--from", str(SUNDAYS[0]), "--to", str(SUNDAYS[-1])]
    subprocess.run([*command, *dates], cwd=folder, check=True)
    term_of_messages(folder)


def term_of_messages(folder: Path) -> None:
    settings = load_settings(folder / "stillhere.toml")
    weeks = []
    with Warehouse.open(settings.warehouse_file) as db:
        ctx = Context(db, settings)
        for as_of in SUNDAYS:
            scores = db.query("outreach/scores", as_of=as_of)
            if not scores.is_empty():
                enrolments = with_circumstances(db, scores, as_of)
                messages.choose(ctx, as_of, enrolments)
                weeks.append(enrolments.with_columns(is_reminded=rule.may_miss()))
        chosen = db.connection.table("published.messages").pl()
    scored = pl.concat(weeks).filter(status="scored")
    occasions = with_outcomes(scored)
    print(f"{len(occasions):,} occasions, of which {occasions['missed'].mean():.1%} are missed.")
    print("| Rule | Reminded | Misses reached | Reminders that go to a miss |")
    luck = pl.Series(draws(map(str, range(len(occasions)))))
    for name, column in [
        ("Days since last active", "days_since_active"),
        ("Work missed so far", "work_missed"),
        ("`p_miss_next`", "p_miss_next"),
    ]:
        ordered = occasions.sort(-col(column), luck, nulls_last=True)
        _print_reach(f"{name}, the top fifth", ordered.head(int(BUDGET * len(ordered))), occasions)
    _print_reach("stillhere's rule", occasions.filter("is_reminded"), occasions)

    sent = chosen.filter(state="preview")
    each = scored.select(col("student_id").unique()).join(
        sent.group_by("student_id").len(), "student_id", how="left"
    )["len"]
    each = each.fill_null(0)
    print(
        f"{len(sent):,} messages in {len(weeks)} weeks, and {len(chosen) - len(sent):,} held. Per "
        f"student: mean {each.mean():.1f}, median {each.median():.0f}, 90th percentile "
        f"{each.quantile(0.9):.0f}, most {each.max():.0f}; {(each == 0).mean():.0%} get none."
    )
    print(dict(sent["kind"].value_counts(sort=True).rows()))


def with_outcomes(scored: pl.DataFrame) -> pl.DataFrame:
    """Those who were lately active and have weighted work due, with OULAD's word on what came."""
    pieces = pl.read_parquet(OULAD / "assessments.parquet").filter(
        col("weight") > 0, col("assessment_type") != "Exam"
    )
    handed = pl.read_parquet(OULAD / "studentAssessment.parquet").select(
        "id_assessment", student_id=col("id_student").cast(pl.String), is_in=True
    )
    due = pieces.select(
        "id_assessment",
        course_id=pl.format("{}-{}", "code_module", "code_presentation"),
        day=col("date").cast(pl.Int64),
    )
    near = scored.filter(
        col("frequency") > 0,
        col("days_since_active") < STOPPED_DAYS,
        col("next_due_on") <= col("as_of") + timedelta(rule.NEAR_DAYS),
    ).with_columns(day=(col("next_due_on") - col("start_date")).dt.total_days())
    key = ["as_of", *rule.ENROLMENT]
    outcomes = (
        near.join(due, ["course_id", "day"])
        .join(handed, ["id_assessment", "student_id"], how="left")
        .group_by(key)
        .agg(missed=~col("is_in").any())
    )
    return near.join(outcomes, key).sort(key)


def _print_reach(name: str, reminded: pl.DataFrame, occasions: pl.DataFrame) -> None:
    hits, misses = int(reminded["missed"].sum()), int(occasions["missed"].sum())
    shares = len(reminded) / len(occasions), hits / misses, hits / len(reminded)
    print(f"| {name} | " + " | ".join(f"{share:.1%}" for share in shares) + " |")


def trial(_: Path) -> None:
    """Each trial is a new simulated university, with a fifth of its reminders held out."""
    rng, shares = np.random.default_rng(0), (0, 0.3)
    found, unaided = [], []
    for number in range(TRIALS):
        world = World.draw(replace(DEMO, seed=number, finished_terms=0, lecture_goers=0))
        reminders = responses.reminders(world).with_columns(kind=pl.lit(DEADLINE))
        unaided.append(reminders.select("handed_in", "returned"))
        settings = MessageSettings(holdout_share=0.2, trial_name=str(number))
        arms = randomised.with_arms(reminders, settings)
        for share in shares:
            effects = randomised.measure(responses.heeded(rng, arms, share))
            found.append(effects.with_columns(share=float(share)))
    rates = pl.concat(unaided).mean().row(0, named=True)
    truth = col("share") * (1 - col("outcome").replace_strict(rates))
    rows = pl.concat(found).group_by("outcome", "share", maintain_order=True)
    summary = rows.agg(
        messages=(col("treated") + col("control")).mean().round(),
        students=col("students").mean().round(),
        true_effect=truth.first(),
        mean_estimate=col("effect").mean(),
        covered=truth.is_between(col("low"), col("high")).mean(),
        declared=((col("low") > 0) | (col("high") < 0)).mean(),
    )
    with pl.Config(tbl_cols=-1, tbl_width_chars=160, float_precision=3):
        print(summary)


def speed(folder: Path) -> None:
    """20,000 students in four courses each, with names, of whom a quarter get a message."""
    as_of, start = date(2024, 4, 28), date(2024, 2, 19)
    (folder / "stillhere.toml").write_text(
        '[sources.ou]\nkind = "oulad"\npath = "."\n[report]\ndirectory = "people.csv"\n'
    )
    settings = load_settings(folder / "stillhere.toml")
    ids = pl.DataFrame({"student_id": np.arange(20_000).astype(str)})
    people = ids.with_columns(name=pl.lit("Simulated"), email=col("student_id") + "@example.org")
    people.write_csv(folder / "people.csv")
    with Warehouse.open(settings.warehouse_file) as db:
        for statement in Path(__file__).with_suffix(".sql").read_text().split(";"):
            given = {"as_of": as_of, "start": start}
            db.run(statement, **{key: day for key, day in given.items() if f"${key}" in statement})
        ctx = Context(db, settings, today=as_of + timedelta(1))
        began = time.perf_counter()
        enrolments = with_circumstances(db, db.query("outreach/scores", as_of=as_of), as_of)
        messages.choose(ctx, as_of, enrolments)
        choosing = time.perf_counter() - began
        courses = db.connection.table("courses").pl().select("course_id")
        db.execute("core/fact_digests", redone=courses, first_day=date.min)
        facts.refresh(ctx, as_of)
        publish(db, settings)
    began = time.perf_counter()
    writer = Writer(settings)
    letters = [writer.write(each.draft, "stop") for each in drafts.of_night(settings, as_of)[1]]
    rendering = time.perf_counter() - began
    print(f"{len(letters):,} messages: chosen in {choosing:.1f} s, rendered in {rendering:.1f} s.")


if __name__ == "__main__":
    for part in (speed, trial, oulad):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
