"""Randomising each message, and measuring what it did within a week."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import numpy as np
import polars as pl
from polars import col

from stillhere.tasks.advising.outbox import DROPPED, HANDED_OVER, SENT
from stillhere.tasks.base.seeds import seed_for
from stillhere.tasks.context import Context
from stillhere.tasks.messages.states import HELD, HELD_OUT
from stillhere.tasks.models.trial import Effect, estimate_effect
from stillhere.tasks.outreach.trial import MIN_GROUP
from stillhere.tasks.settings.messages import KINDS, MessageSettings

HORIZON_DAYS = 7
OUTCOMES = {"handed_in": "handing in", "returned": "returning", "enrolled": "enrolling"}
UNKNOWN = (
    "The effect of messages is unknown. To measure it, send them with holdout_share set under "
    "[messages]. The first results come a week later."
)
# An interval that covers zero counts as "no effect" only if it rules out an effect this large.
_WORTH_FINDING = 0.03
_TABLE = "published.message_effects"
_COVARIATES = [col("risk_score", "p_miss_next").fill_null(0), col("days_before")]


def with_arms(messages: pl.DataFrame, settings: MessageSettings) -> pl.DataFrame:
    """Each is drawn afresh, from its date and student, so that a rerun draws the same."""

    def chances(purpose: str) -> pl.Series:
        keys = messages.select("as_of", "student_id").iter_rows()
        return pl.Series([seed_for(purpose, settings.trial_name, *key) / 2**32 for key in keys])

    wording = pl.when(chances("wording") < 0.5).then(pl.lit("a")).otherwise(pl.lit("b"))
    return messages.with_columns(
        is_held_out=chances("message") < settings.holdout_share,
        wording=pl.when(col("kind").is_in(settings.with_two_wordings)).then(wording),
        trial_name=pl.lit(settings.trial_name),
        holdout_share=float(settings.holdout_share),
    )


def evaluate(ctx: Context, as_of: date) -> pl.DataFrame:
    """Publish and return the effects. Empty until a randomised message is a week old."""
    name = ctx.settings.messages.trial_name
    first = ctx.db.query("messages/trial_start", trial_name=name).item()
    effects = pl.DataFrame()
    if first:
        responses = ctx.db.query("messages/responses", since=first, as_of=as_of, days=HORIZON_DAYS)
        effects = measure(_with_outcomes(responses.filter(trial_name=name)))
        dated = effects.with_columns(as_of=as_of, trial_name=pl.lit(name))
        ctx.db.replace(_TABLE, dated, pl.DataFrame({"as_of": as_of}))
    return effects


def verdicts(effects: pl.DataFrame) -> list[str]:
    """A paragraph for each kind and comparison among these rows of message_effects."""
    if effects.is_empty():
        return [UNKNOWN]
    groups = effects.group_by("kind", "comparison", maintain_order=True)
    return [
        f"{kind.capitalize()}, {comparison}: {sentences}"
        for kind, comparison, sentences in groups.agg(col("verdict").str.join(" ")).rows()
    ]


def _with_outcomes(responses: pl.DataFrame) -> pl.DataFrame:
    """A message counts in the arm that it was drawn for, unless its whole night went unsent."""
    state, last = col("state"), col("as_of") + pl.duration(days=HORIZON_DAYS)
    went_out = state.is_in([SENT, HANDED_OVER]).any() | (
        (state.is_in([HELD_OUT, DROPPED]) & col("channel").is_not_null()).all()
    )

    def by_then(day: str, is_asked: pl.Expr) -> pl.Expr:
        return pl.when(is_asked).then((col(day) <= last).fill_null(False))

    drawn = responses.filter(state != HELD)
    return drawn.filter(went_out.over("as_of")).with_columns(
        is_held_out=state == HELD_OUT,
        handed_in=by_then("handed_on", col("assessment_id").is_not_null()),
        returned=by_then("active_on", col("next_term").is_null()),
        enrolled=by_then("enrolled_on", col("next_term").is_not_null()),
    )


def measure(messages: pl.DataFrame) -> pl.DataFrame:
    """Rows of message_effects, from messages with their arms, covariates and some OUTCOMES."""
    return pl.DataFrame(
        [
            {"kind": kind, "comparison": name, "outcome": outcome} | _measure(known, name, outcome)
            for kind in KINDS
            for name, arms in _comparisons(messages.filter(kind=kind))
            for outcome in OUTCOMES
            if outcome in arms.columns
            if not (known := arms.drop_nulls(outcome)).is_empty()
        ],
        infer_schema_length=None,
    )


def _comparisons(messages: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    drawn = messages.filter(col("holdout_share") > 0).with_columns(
        is_treated=~col("is_held_out"), chance=1 - col("holdout_share")
    )
    yield "a message against none", drawn
    for wording in "ab":
        yield f"wording {wording} against none", drawn.filter(wording=wording)
    worded = messages.remove("is_held_out").drop_nulls("wording")
    yield "wording b against a", worded.with_columns(is_treated=col("wording") == "b", chance=0.5)


def _measure(messages: pl.DataFrame, comparison: str, outcome: str) -> dict[str, Any]:
    treated = messages["is_treated"].to_numpy()
    students = messages["person_id"].rank("dense").to_numpy()
    effect = None
    if min(len(np.unique(students[arm])) for arm in (treated, ~treated)) >= MIN_GROUP:
        effect = estimate_effect(
            messages[outcome].to_numpy().astype(np.float64),
            treated,
            messages["chance"].to_numpy(),
            messages.select(_COVARIATES).to_numpy().astype(np.float64),
            students,
        )
    return {
        "treated": int(treated.sum()),
        "control": int((~treated).sum()),
        "students": int(students.max()),
        "treated_mean": effect and effect.treated_mean,
        "control_mean": effect and effect.control_mean,
        "effect": effect and effect.estimate,
        "low": effect and effect.low,
        "high": effect and effect.high,
        "verdict": _verdict(effect, comparison, OUTCOMES[outcome]),
    }


def _verdict(effect: Effect | None, comparison: str, noun: str) -> str:
    if effect is None:
        return f"The effect on {noun} is unknown: each side needs {MIN_GROUP} students."
    if effect.low > 0 or effect.high < 0:
        subject = comparison.partition(" against")[0].capitalize()
        other = ", compared with a" * comparison.endswith("against a")
        return f"{subject} {'raised' if effect.low > 0 else 'lowered'} {noun}{other}."
    if max(effect.high, -effect.low) < _WORTH_FINDING:
        return f"Any effect on {noun} is under {100 * _WORTH_FINDING:.0f} percentage points."
    return f"The effect on {noun} is unknown: the interval allows both none and a useful one."
