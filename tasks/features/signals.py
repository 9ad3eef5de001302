"""Features of a signal such as attendance, from sql/features/student_signals.sql."""

from collections.abc import Callable

import polars as pl
from polars import col

from stillhere.tasks.features.activity import DAY, DAYS_ENROLLED, RECENT_ACTIVITY
from stillhere.tasks.features.definition import (
    Feature,
    Topic,
    class_median,
    class_share,
    counted,
    percent,
    standing,
    whole,
)
from stillhere.tasks.warehouse.digests import SNAPSHOT

# Each signal's measurements are the fields of one column, which is null where it is not in use.
PREFIX = "signal:"
# Sessions that ended longer ago than this are no news.
_RECENT_DAYS = 21


def recent_absence(signal: pl.Expr, measure: Callable[[str], pl.Expr]) -> pl.Expr:
    """A sentence for a student who has stopped coming while the class goes on, and else null."""
    in_a_row, class_missed = measure("missed_in_a_row"), measure("class_missed")
    return pl.when(
        measure("days_since_session") <= _RECENT_DAYS, in_a_row - class_missed >= 2
    ).then(
        pl.format(
            "Missed the last {}; the class missed {}",
            counted(in_a_row, _session(signal)),
            class_missed,
        )
    )


def _session(signal: pl.Expr) -> pl.Expr:
    named = pl.format("{} session", signal)
    return pl.when(signal == "attendance").then(pl.lit("session")).otherwise(named)


def topic(signal: str) -> Topic:
    measure, label = col(PREFIX + signal).struct.field, signal.capitalize()
    days, recent_days = measure("days"), measure("days_14d")
    sessions, missed, in_a_row = measure("sessions"), measure("missed"), measure("missed_in_a_row")
    silence = pl.when(days == 0).then(DAYS_ENROLLED).otherwise(measure("silent_days"))
    features = (
        Feature(
            f"{PREFIX}{signal}:days",
            f"{label}: days seen",
            standing(days / DAYS_ENROLLED.clip(1)),
            -1,
        ),
        Feature(
            f"{PREFIX}{signal}:days_14d",
            f"{label}: days seen in the last two weeks",
            standing(recent_days / DAYS_ENROLLED.clip(1, 14)),
            -1,
        ),
        Feature(
            f"{PREFIX}{signal}:silence", f"{label}: days since last seen", standing(silence), 1
        ),
        Feature(
            f"{PREFIX}{signal}:missed",
            f"{label}: share of sessions missed",
            standing(missed / sessions),
            1,
        ),
        Feature(
            f"{PREFIX}{signal}:in_a_row",
            f"{label}: sessions missed in a row",
            standing(in_a_row),
            1,
        ),
    )
    name, seen, usual_silence = pl.lit(signal), class_share(days > 0), class_median(silence)
    usual_missed = class_median(missed / sessions) * sessions
    of_sessions = pl.coalesce(
        recent_absence(name, measure),
        pl.when(missed - usual_missed >= pl.max_horizontal(2, sessions / 5)).then(
            pl.format(
                "Missed {} of {}; the class missed {}",
                missed,
                counted(sessions, _session(name)),
                whole(usual_missed),
            )
        ),
    )
    of_days = (
        pl.when(days == 0, silence >= 7, seen >= 0.5)
        .then(pl.format("No {} activity; {} of the class has had some", name, percent(seen)))
        .when(days > 0, silence >= 1.5 * usual_silence + 7)
        .then(
            pl.format(
                "No {} activity for {}; the class median is {}",
                name,
                counted(silence, DAY),
                whole(usual_silence),
            )
        )
    )
    reason = (
        pl.when(measure("days_since_session") <= _RECENT_DAYS)
        .then(of_sessions)
        .when(sessions.is_null().all().over(SNAPSHOT))
        .then(of_days)
    )
    return Topic(label, features, reason, part_of=RECENT_ACTIVITY)
