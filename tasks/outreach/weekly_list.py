"""The weekly lists: issued by the week's first run, and afterwards only marked."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from datetime import date, timedelta
from itertools import groupby

import polars as pl

from stillhere.tasks.advising import staff
from stillhere.tasks.base.questions import Question
from stillhere.tasks.context import Context
from stillhere.tasks.core import freshness
from stillhere.tasks.outreach import (
    caseloads,
    contacts,
    decisions,
    enrolment_checks,
    progress,
    rule,
    trial,
)
from stillhere.tasks.outreach.enrolments import with_circumstances
from stillhere.tasks.settings import Settings

_TABLES = ("published.outreach_list", "published.enrolment_checks", "published.outreach_weeks")


def update(ctx: Context, as_of: date) -> pl.DataFrame:
    """Issue this week's lists if they are due, from student_scores, and mark withdrawals.

    It returns the open enrolments with their circumstances.
    """
    enrolments = _open_enrolments(ctx, as_of)
    caseloads.record(ctx, as_of)
    contacts.load(ctx, as_of)
    issued = _weeks(ctx).filter(~pl.col("replayed"))
    # Nobody could have acted on a list that is dated before one already issued.
    if (issued["as_of"] > as_of).any():
        _replay(ctx, [as_of])
    elif week_of(as_of) not in issued["week_of"]:
        _make_lists(ctx, as_of, enrolments, replayed=False)
    elif as_of not in issued["as_of"]:
        _renew_reasons(ctx, as_of, enrolments, issued["as_of"].sort().last())
    if as_of in _weeks(ctx).remove("replayed")["as_of"]:
        progress.audit(ctx, as_of)
    ctx.db.execute("outreach/mark_withdrawals", as_of=as_of)
    progress.record(ctx, as_of)
    return enrolments


def replay(ctx: Context, dates: Sequence[date]) -> None:
    """Make the lists that these dates would have had, for the weeks in which none was issued."""
    contacts.load(ctx, max(dates))
    # A list depends on those before it, so the later replays are made again too.
    later = _weeks(ctx).filter("replayed", pl.col("as_of") >= min(dates))
    days = sorted({*dates, *later["as_of"]})
    _replay(ctx, days)
    ctx.db.execute("outreach/mark_withdrawals", as_of=days[-1])
    caseloads.record(ctx, days[-1])


def check(settings: Settings, as_of: date) -> list[Question]:
    """Raise an error if the caseloads, the staff or the contacts cannot be read."""
    if settings.outreach.caseload:
        caseloads.read(settings.outreach.caseload)
    staff.read(settings.web.staff)
    return list(contacts.questions(settings, as_of))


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


def _weeks(ctx: Context) -> pl.DataFrame:
    return ctx.db.connection.table("published.outreach_weeks").pl()


def _replay(ctx: Context, days: list[date]) -> None:
    stale = _weeks(ctx).filter("replayed", pl.col("as_of").is_in(days))
    for table in _TABLES:
        ctx.db.delete(table, stale.select("as_of"))
    taken = set(_weeks(ctx)["week_of"])
    weeks = [list(dates) for monday, dates in groupby(days, week_of) if monday not in taken]
    with closing(ctx.read_each(_first_with_scores, weeks)) as found:
        for _ in ctx.progress(weeks, "Replaying the lists"):
            _make_lists(ctx, *next(found), replayed=True)


def _first_with_scores(ctx: Context, days: list[date]) -> tuple[date, pl.DataFrame]:
    for day in days:
        if not (enrolments := _open_enrolments(ctx, day)).is_empty():
            break
    return day, enrolments


def _open_enrolments(ctx: Context, as_of: date) -> pl.DataFrame:
    scores = ctx.db.query("outreach/scores", as_of=as_of)
    return scores if scores.is_empty() else with_circumstances(ctx.db, scores, as_of)


def _renew_reasons(ctx: Context, as_of: date, enrolments: pl.DataFrame, issued_on: object) -> None:
    """Say why to call each listed student as of tonight. Sunday's deadline may have passed."""
    db, scope = ctx.db, pl.DataFrame({"as_of": as_of})
    db.delete("published.outreach_reasons", scope)
    listed = db.query("outreach/listed", issued_on=issued_on)
    if listed.is_empty() or enrolments.is_empty():
        return
    scored = enrolments.filter(status="scored")
    reasons = rule.with_reasons(scored.join(listed, listed.columns, how="semi"))
    db.insert("published.outreach_reasons", reasons.select("as_of", *listed.columns, "why_now"))


def _make_lists(ctx: Context, as_of: date, enrolments: pl.DataFrame, *, replayed: bool) -> None:
    db, settings = ctx.db, ctx.settings.outreach
    if enrolments.is_empty():
        return
    barred = db.query("outreach/do_not_contact", as_of=as_of)["student_id"]
    enrolments = enrolments.with_columns(
        do_not_contact=pl.col("student_id").is_in(barred.implode()), replayed=replayed
    )
    enrolment_checks.write(db, as_of, enrolments, replayed=replayed)

    scored = enrolments.filter(status="scored")
    needy = rule.in_need(scored.remove("do_not_contact"), settings)
    approaches = db.query(
        "outreach/approaches",
        needy=needy.select("course_id", "student_id"),
        as_of=as_of,
        first_start=enrolments["start_date"].min(),
        replayed=replayed,
        cooldown_days=settings.cooldown_days,
        keeps_contacts=contacts.are_kept(ctx, as_of),
        trial_name=settings.trial_name if settings.holdout_share else None,
    )
    needy = needy.join(approaches, ["course_id", "student_id"], how="left")
    ranked = caseloads.assign(ctx, as_of, rule.ranked(needy, as_of, settings))
    chosen = choose(
        ranked.with_columns(held_out=trial.held_out(ctx, ranked["student_id"])), settings.places
    )
    listed = chosen.remove("held_out").with_row_index("position", offset=1)
    stale = freshness.stale_data(ctx, as_of, listed["course_id"].unique().to_list())
    listed = listed.join(stale, on="course_id", how="left", maintain_order="left")
    published = set(db.connection.table("published.outreach_list").columns)
    week = pl.DataFrame(
        {
            "as_of": as_of,
            "week_of": week_of(as_of),
            "replayed": replayed,
            "students": scored["student_id"].n_unique(),
            "in_cooldown": needy["student_id"].n_unique() - len(ranked),
            "listed": len(listed),
            "waiting": len(ranked) - len(chosen),
        }
    )
    rows = listed.select(column for column in listed.columns if column in published)
    db.replace("published.outreach_list", rows, week.select("as_of"))
    db.replace("published.outreach_weeks", week, week.select("as_of"))
    at_risk = scored.filter(pl.col("risk_score") >= settings.min_risk)
    passed_over = pl.concat(
        decisions.because(why, students)
        for why, students in {
            "barred": scored.filter("do_not_contact"),
            "held out": chosen.filter("held_out"),
            "no room": ranked,
            "resting": needy,
            "no reason": at_risk.filter(rule.CAN_BE_REACHED),
            "out of reach": at_risk,
        }.items()
    )
    passed_over = passed_over.join(listed, "student_id", how="anti", maintain_order="left")
    decisions.record(db, as_of, decisions.LIST, passed_over)
    if not replayed:
        trial.enter(ctx, as_of, chosen)
