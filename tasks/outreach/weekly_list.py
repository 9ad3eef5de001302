"""The weekly list: issued by the week's first run, and afterwards only marked."""

from collections import Counter
from datetime import date, timedelta

import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.outreach import caseloads, contacts, trial
from stillhere.tasks.settings import Settings


def update(ctx: Context, as_of: date, replayed: bool) -> None:
    """Make this week's list if it is due, from published.student_scores, and mark withdrawals."""
    contacts.load(ctx, as_of)
    weeks = ctx.db.query("outreach/weeks")
    issued = weeks.filter(~pl.col("replayed"))
    # Nobody could have acted on a list that is dated before one already issued.
    replayed = replayed or bool((issued["as_of"] > as_of).any())
    standing = (
        weeks.filter(~pl.col("replayed") | (pl.col("as_of") != as_of)) if replayed else issued
    )
    if week_of(as_of) not in standing["week_of"]:
        _make_list(ctx, as_of, replayed)
    ctx.db.execute("outreach/mark_withdrawals", as_of=as_of)


def check(settings: Settings) -> None:
    """Raise an error if the caseload or a contacts file cannot be read."""
    if settings.outreach.caseload:
        caseloads.read(settings.outreach.caseload)
    for path in contacts.files(settings.outreach.contacts) if settings.outreach.contacts else []:
        contacts.read(path)


def week_of(as_of: date) -> date:
    """The Monday of the week in which a date's scores are read, which is the morning after."""
    morning = as_of + timedelta(days=1)
    return morning - timedelta(days=morning.weekday())


def choose(ranked: pl.DataFrame, places: int | None) -> pl.DataFrame:
    """Go down the ranking, taking each student while there is room for them.

    The held out are taken too, and fill no place. So whether a student is taken never depends on
    their own arm, which keeps the two arms alike.
    """
    filled: Counter[str] = Counter()
    listed = 0
    taken = []
    for index, (caseload, capacity, held_out) in enumerate(
        ranked.select("caseload", "capacity", "held_out").iter_rows()
    ):
        if listed == places:
            break
        if capacity is None or filled[caseload] < capacity:
            taken.append(index)
            filled[caseload] += not held_out
            listed += not held_out
    return ranked[taken]


def _make_list(ctx: Context, as_of: date, replayed: bool) -> None:
    settings = ctx.settings.outreach
    students = ctx.db.query(
        "outreach/candidates",
        as_of=as_of,
        cooldown_days=settings.cooldown_days,
        trial_name=settings.trial_name if settings.holdout_share else None,
    )
    if students.is_empty():
        return
    ranked = students.filter(~pl.col("in_cooldown"), pl.col("risk_score") >= settings.min_risk)
    ranked = caseloads.assign(ctx, as_of, ranked)
    chosen = choose(
        ranked.with_columns(held_out=trial.held_out(ctx, ranked["student_id"])), settings.places
    )
    listed = (
        chosen.filter(~pl.col("held_out"))
        .drop("in_cooldown", "caseload", "capacity", "held_out")
        .with_row_index("position", offset=1)
        .with_columns(as_of=as_of, replayed=replayed)
    )
    week = pl.DataFrame(
        {
            "as_of": as_of,
            "week_of": week_of(as_of),
            "replayed": replayed,
            "students": len(students),
            "in_cooldown": students["in_cooldown"].sum(),
            "listed": len(listed),
        }
    )
    ctx.db.replace("published.outreach_list", listed, week.select("as_of"))
    ctx.db.replace("published.outreach_weeks", week, week.select("as_of"))
    if not replayed:
        trial.enter(ctx, as_of, chosen)
