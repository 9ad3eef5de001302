"""A past term of weekly lists under our rule and under others, and whom each reached."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from functools import partial

import polars as pl
from polars import col

from stillhere.tasks.context import Context
from stillhere.tasks.features import snapshots
from stillhere.tasks.features.measures import KEY
from stillhere.tasks.outreach import caseloads, rule
from stillhere.tasks.outreach.enrolments import with_circumstances
from stillhere.tasks.outreach.weekly_list import week_of
from stillhere.tasks.scoring import deadlines
from stillhere.tasks.scoring.metrics.scorers import P_FAIL
from stillhere.tasks.scoring.students import student_features
from stillhere.tasks.settings.outreach import OutreachSettings
from stillhere.tasks.warehouse.digests import SNAPSHOT

OURS = "stillhere's rule"
GONE_DAYS = 28

_ENROLMENT = ["course_id", "student_id"]
_FEATURES = [
    *("frequency", "duration", "days_since_active", "last_active_date"),
    *("work_due", "work_missed", "p_alive"),
]
_RISK = col("risk_score")
_IS_AROUND = (col("frequency") > 0) & (col("days_since_active") < rule.IN_TIME_DAYS)
# The one rule that needs no score.
_SILENCE = "Longest silence under 14 days, once each"
# What each goes by, where null keeps a student off, and its cooldown in days (None: once each).
_OTHER_RULES = {
    "Highest p_fail, 14-day cooldown": (_RISK, 14),
    _SILENCE: (pl.when(_IS_AROUND).then("days_since_active"), None),
    "Largest rise in p_fail, 14-day cooldown": (col("risk_change"), 14),
    "p_fail × p_alive, 56-day cooldown": (_RISK * col("p_alive"), 56),
    "p_fail × p_alive, once each": (_RISK * col("p_alive"), None),
    "Highest p_fail if active within 14 days, once each": (pl.when(_IS_AROUND).then(_RISK), None),
}
# Courses that begin within this many days of each other belong to one term.
_TERM_START = timedelta(days=60)


def evaluate(ctx: Context, weekly: pl.DataFrame, as_of: date) -> pl.DataFrame:
    """Compare the rules on the latest term of a replay's rows, and publish outreach_rules."""
    finished = snapshots.finished(ctx.db, as_of).filter("has_results", "has_activity")
    term = _latest_term(finished.join(weekly, "course_id", how="semi"), finished)
    scores = weekly.join(term, "course_id", how="semi")
    # At a large university only some courses are replayed, and they get their share of the places.
    sampled = term.join(scores, "course_id", how="semi")
    share = float(sampled["students"].sum()) / float(term["students"].sum())
    capacity = round(share * caseloads.total_places(ctx.settings.outreach))
    table = compare(list(_weeks(ctx, scores)), capacity, ctx.settings.outreach)
    ctx.db.connection.execute("DELETE FROM published.outreach_rules")
    ctx.db.insert("published.outreach_rules", table)
    return table


def compare(
    weeks: Sequence[pl.DataFrame], capacity: int, settings: OutreachSettings
) -> pl.DataFrame:
    """Rows of outreach_rules, from each week's enrolments with their circumstances and `failed`."""
    rules = {name: partial(_simple, *how) for name, how in _OTHER_RULES.items()}
    rules[OURS] = partial(_ours, settings)
    return pl.concat(
        measure(_lists(weeks, capacity, ranking)).with_columns(
            as_of=weeks[-1]["as_of"][0],
            rule=pl.lit(name),
            in_use=name == OURS,
            uses_score=name != _SILENCE,
            weeks=len(weeks),
            capacity=capacity,
        )
        for name, ranking in rules.items()
    )


def measure(listed: pl.DataFrame) -> pl.DataFrame:
    return listed.select(
        places=pl.len(),
        students=col("student_id").n_unique(),
        failing_share=col("failed").mean(),
        silent_share=(col("days_since_active") >= GONE_DAYS).mean(),
        in_time=col("student_id").filter("failed", _IS_AROUND).n_unique(),
    ).with_columns(in_time_per_100=(100 * col("in_time") / col("places")).fill_nan(None))


def _lists(
    weeks: Sequence[pl.DataFrame], capacity: int, ranking: Callable[[pl.DataFrame], pl.DataFrame]
) -> pl.DataFrame:
    """Every week's list, where each listed student is taken to have been reached."""
    lists = []
    approached = weeks[0].clear().select("student_id", approached_on="as_of")
    risks = weeks[0].clear().select(*_ENROLMENT, risk_then=_RISK)
    for week in weeks:
        known = week.join(approached, "student_id", how="left").join(risks, _ENROLMENT, how="left")
        listed = ranking(known).head(capacity).select(week.columns)
        lists.append(listed)
        approached = approached.update(
            listed.select("student_id", approached_on="as_of"), on="student_id", how="full"
        )
        now = week.join(listed, "student_id", how="semi").select(*_ENROLMENT, risk_then=_RISK)
        risks = risks.update(now, on=_ENROLMENT, how="full")
    return pl.concat(lists)


def _ours(settings: OutreachSettings, week: pl.DataFrame) -> pl.DataFrame:
    # The rules are compared on who fails, of which enrolling for next term says nothing.
    needy = rule.in_need(week.with_columns(not_enrolled_for=pl.lit(None, pl.String)), settings)
    needy = needy.with_columns(no_answer=False, not_contacted=False, late_then=False)
    return rule.ranked(needy, week["as_of"][0], settings)


def _simple(priority: pl.Expr, cooldown: int | None, week: pl.DataFrame) -> pl.DataFrame:
    waited = (col("as_of") - col("approached_on")).dt.total_days()
    free = week.filter(waited.is_null() | (waited >= cooldown if cooldown else False))
    return rule.one_each(
        free.with_columns(priority=priority).drop_nulls("priority"), week["as_of"][0]
    )


def _latest_term(replayed: pl.DataFrame, finished: pl.DataFrame) -> pl.DataFrame:
    """The finished courses of the latest term that is not a small one, such as a summer school."""
    terms = [
        finished.filter(col("start_date").is_between(last - _TERM_START, last))
        for last in replayed["start_date"].unique().sort(descending=True)
    ]
    sizes = [int(term["students"].sum()) for term in terms]
    return next(term for term, size in zip(terms, sizes, strict=True) if 2 * size >= max(sizes))


def _weeks(ctx: Context, weekly: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Each calendar week's enrolments, as the teaching week that ended in it left them."""
    weekly = weekly.sort("as_of").select(
        *SNAPSHOT,
        "student_id",
        "failed",
        risk_score=P_FAIL.column,
        # It changes only the words of a reason.
        ranks_only=False,
        risk_change=col(P_FAIL.column).diff().over(_ENROLMENT),
    )
    mondays = {day: week_of(day) for day in weekly["as_of"].unique()}
    weeks = weekly.with_columns(week_of=col("as_of").replace_strict(mondays))
    # A week's dates stay in one set.
    by_week = weeks.select("course_id", as_of="week_of").unique()
    for some in ctx.progress(snapshots.in_sets(ctx.db, by_week), "Replaying the lists"):
        risks = weeks.filter(col("week_of").is_in(some["as_of"].implode()))
        students = student_features(ctx, risks)
        scores = risks.join(students.select(*KEY, *_FEATURES), KEY, maintain_order="left")
        scores = scores.join(deadlines.score(ctx, students), KEY, "left", maintain_order="left")
        yield from ctx.read_each(
            lambda own, week: with_circumstances(own.db, week, week["scored_on"][-1]),
            scores.rename({"as_of": "scored_on"}).partition_by("week_of"),
        )
