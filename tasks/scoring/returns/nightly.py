"""One date's return_scores and return_forecast, and student_terms up to the latest date run."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import polars as pl
from polars import col

from stillhere.tasks.context import Context
from stillhere.tasks.scoring.returns import (
    awards,
    calendar,
    doubts,
    enrolling,
    features,
    forecast,
    last_days,
    scores,
)
from stillhere.tasks.scoring.returns.careers import Careers
from stillhere.tasks.scoring.returns.learning import Lessons
from stillhere.tasks.warehouse.state import recall

_SCORES, _FORECAST = "published.return_scores", "published.return_forecast"
# A course's last p_fail stands while its results are awaited, but no longer than this.
_P_FAIL_STANDS = timedelta(45)


@dataclass(frozen=True)
class Scored:
    students: int


def score(ctx: Context, as_of: date, is_last: bool = True) -> Scored:
    """Replace a date's rows, after its student_scores, and say how many students were scored.

    A run's last date also brings student_terms up to date, and reports what is amiss.
    """
    db, scope = ctx.db, pl.DataFrame({"as_of": as_of})
    db.delete(_SCORES, scope)
    db.delete(_FORECAST, scope)
    if not ctx.settings.has_registrar:
        return Scored(0)
    careers = Careers(ctx, as_of, awards.stored(ctx))
    lessons, tonights = Lessons(careers), _tonights(careers)
    if is_last:
        careers.on(max(as_of, date.fromisoformat(recall(db, "horizon", str(as_of))))).publish()
        doubts.report_terms(ctx, careers)
        awards.report_unused(ctx, careers.all_awards)
    scored = 0
    for rows in tonights:
        groups = _score_term(ctx, rows, careers, lessons)
        db.insert(_FORECAST, groups)
        whole = groups.row(by_predicate=col("group_by") == "all", named=True)
        scored += whole["students"] * ("rate" in whole)
        if is_last and whole["note"] and not whole["is_optional"]:
            doubts.report_note(ctx, whole["note"], as_of, has_forecast="rate" in whole)
    return Scored(scored)


def _tonights(careers: Careers) -> list[pl.DataFrame]:
    """The students of each current term. One who is in several counts in the first to end."""
    current = careers.of_terms(
        careers.terms.filter(calendar.is_current(careers.as_of))["place"].to_list()
    )
    once = current.sort("is_optional", "term_end", "place").unique("person", keep="first")
    return features.with_record(careers, once).sort("place", "person").partition_by("place")


def _score_term(
    ctx: Context, rows: pl.DataFrame, careers: Careers, lessons: Lessons
) -> pl.DataFrame:
    """Write the scores of one term's students, and give its rows of return_forecast."""
    db, as_of = ctx.db, careers.as_of
    term: dict[str, Any] = careers.terms.row(rows["place"][0], named=True)
    about = {name: pl.lit(term[name]) for name in ("term", "next_term", "is_optional")}
    why_not = doubts.why_not(term, careers, lessons)
    if why_not or not (lesson := lessons["record"]):
        groups = forecast.without_figures(len(rows), term, careers)
        return groups.with_columns(as_of=as_of, note=pl.lit(why_not), **about)
    open_courses = db.query(
        "returns/open_courses",
        terms=rows.select("place", "term").head(1),
        last_days=last_days.chances(ctx, as_of, as_of - _P_FAIL_STANDS),
        as_of=as_of,
        since=as_of - _P_FAIL_STANDS,
    )
    rows = rows.with_columns(
        as_of=as_of,
        enrolled_next=enrolling.HAS_ENROLLED,
        not_yet_enrolled=enrolling.are_late(rows, careers, lessons, as_of),
    )
    scored = scores.of_term(rows, open_courses, lessons, as_of)
    db.insert(_SCORES, scored.select(db.connection.table(_SCORES).columns).sort("student_id"))
    groups = forecast.of_term(scored, term, careers, lesson)
    note = pl.lit(doubts.note(ctx, term, careers), pl.String)
    return groups.with_columns(as_of=as_of, note=note, **about)
