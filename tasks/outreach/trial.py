"""The randomised hold-out: who is kept off the list, and what being listed did for the others."""

from datetime import date
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.base.seeds import seed_for
from stillhere.tasks.context import Context
from stillhere.tasks.features import snapshots
from stillhere.tasks.models.trial import Effect, estimate_effect
from stillhere.tasks.outreach import rule

HORIZON_DAYS = 28
# Below this, a group's mean says too much about its members and too little about the effect.
MIN_GROUP = 10


class Outcome(NamedTuple):
    name: str
    noun: str
    # An interval that covers zero counts as "no effect" only if it rules out an effect this large.
    worth_finding: float
    worth_finding_text: str


OUTCOMES = [
    Outcome("active_days_28d", "activity", 1, "one active day in four weeks"),
    Outcome("withdrew_28d", "the chance of withdrawing", 0.03, "3 percentage points"),
    Outcome("passed", "the chance of passing", 0.05, "5 percentage points"),
]


def held_out(ctx: Context, student_ids: pl.Series) -> pl.Series:
    """Who is in the hold-out. Those already in the trial keep their arm if the share changes."""
    settings = ctx.settings.outreach
    if not settings.holdout_share:
        return pl.repeat(False, len(student_ids), eager=True)
    entered = ctx.db.query("outreach/arms", trial_name=settings.trial_name)
    arms = dict(entered.select("student_id", "held_out").iter_rows())
    first_ids = dict(ctx.db.connection.table("people").select("student_id", "person_id").fetchall())
    cut = settings.holdout_share * 2**32
    return pl.Series(
        [
            arms.get(person, seed_for("holdout", settings.trial_name, person) < cut)
            for person in student_ids.replace(first_ids)
        ],
        dtype=pl.Boolean,
    )


def enter(ctx: Context, as_of: date, chosen: pl.DataFrame) -> None:
    """Record the students chosen for an issued list, both the listed and the held out."""
    settings = ctx.settings.outreach
    if settings.holdout_share:
        rules = ctx.db.query("outreach/arms", trial_name=settings.trial_name)["rule"]
        if len(rules) and rule.NAME not in rules:
            message = (
                f"The trial {settings.trial_name} began under an earlier rule for the list. Its "
                f"{len(rules):,} students keep their arms, and `stillhere evaluate` reports them "
                "apart from those who enter from now on."
            )
            ctx.report(Finding("trial", "warning", message, rows=len(rules), as_of=as_of))
        entries = chosen.select("student_id", "course_id", "risk_score", "held_out").with_columns(
            as_of=as_of,
            trial_name=pl.lit(settings.trial_name),
            holdout_share=settings.holdout_share,
            rule=pl.lit(rule.NAME),
        )
        ctx.db.insert("trial_entries", entries)


def evaluate(ctx: Context, as_of: date) -> pl.DataFrame:
    """Publish and return the effect of being listed on each outcome. Empty with no trial.

    Students count in the arm that they were drawn for, whether or not anyone reached them.
    """
    trial_name = ctx.settings.outreach.trial_name
    students = ctx.db.query(
        "outreach/trial_outcomes",
        finished=snapshots.finished(ctx.db, as_of),
        as_of=as_of,
        trial_name=trial_name,
        horizon=HORIZON_DAYS,
    )
    if students.is_empty():
        return pl.DataFrame()
    # Rules choose different students, so the effect of being listed under one is not another's.
    groups = students.sort("rule").partition_by("rule")
    effects = pl.DataFrame([_measure(each, outcome) for each in groups for outcome in OUTCOMES])
    dated = effects.with_columns(as_of=as_of, trial_name=pl.lit(trial_name))
    ctx.db.replace("published.outreach_effects", dated, dated.select("as_of"))
    return effects


def _measure(students: pl.DataFrame, outcome: Outcome) -> dict[str, Any]:
    known = students.drop_nulls(outcome.name)
    listed = ~known["held_out"].to_numpy()
    sizes = {"listed": int(listed.sum()), "held_out": int((~listed).sum())}
    effect = None
    if min(sizes.values()) >= MIN_GROUP:
        effect = estimate_effect(
            known[outcome.name].to_numpy().astype(np.float64),
            listed,
            1 - known["holdout_share"].to_numpy(),
            known.select("risk_score", "days_before").to_numpy(),
        )
    chosen_by = students["rule"][0]
    caveat = (
        f" These students were chosen by the earlier rule ({chosen_by}), and may since have been "
        "listed under today's."
    )
    return {
        "rule": chosen_by,
        "outcome": outcome.name,
        **sizes,
        "listed_mean": effect and effect.treated_mean,
        "held_out_mean": effect and effect.control_mean,
        "effect": effect and effect.estimate,
        "low": effect and effect.low,
        "high": effect and effect.high,
        "verdict": _verdict(effect, outcome, len(known))
        + (caveat if chosen_by != rule.NAME else ""),
    }


def _verdict(effect: Effect | None, outcome: Outcome, students: int) -> str:
    if not students:
        return "Too early to tell: this outcome is not yet known for anyone."
    if effect is None:
        return f"The sample is too small to tell: each group needs {MIN_GROUP} known outcomes."
    if effect.low > 0 or effect.high < 0:
        return f"Being listed {'raised' if effect.low > 0 else 'lowered'} {outcome.noun}."
    if max(effect.high, -effect.low) < outcome.worth_finding:
        return f"Any effect on {outcome.noun} is under {outcome.worth_finding_text}."
    # 80% power takes an effect of 1.96 + 0.84 standard errors, and the margin is 1.96 of them.
    needed = students * (effect.margin * 2.8 / 1.96 / outcome.worth_finding) ** 2
    if needed <= students:
        return (
            "The sample is too small to tell: the interval allows both no effect and a useful one."
        )
    return (
        f"The sample is too small to tell. Finding an effect of {outcome.worth_finding_text} "
        f"would take about {float(f'{needed:.2g}'):,.0f} students."
    )
