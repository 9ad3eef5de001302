"""Why there is no forecast, and what to bear in mind about one."""

from datetime import date
from typing import Any

import polars as pl
from polars import col

from stillhere.tasks.base.findings import Finding, Status, name_some
from stillhere.tasks.context import Context
from stillhere.tasks.scoring.returns.careers import Careers
from stillhere.tasks.scoring.returns.learning import LEAST_EACH, LEAST_ROWS, Lessons

CHECK = "returns"
NO_AWARDS = (
    'No source has kind = "awards", so graduates count as leavers, and the rates are too low.'
)
_NO_RESULTS = (
    "The registrar's rows have no results, so none is used. Map a grade, a result or a mark, or "
    'set columns = { gpa = "its header" } with pass_gpa. For a row that stands for a whole term, '
    'set columns = { course_id = "" }.'
)
_OPTIONAL = "If nobody has to enrol in it, set optional = true under its [terms.NAME]"
_ALMOST_A_YEAR = 320


def why_not(term: dict[str, Any], careers: Careers, lessons: Lessons) -> str | None:
    """Why a term's students cannot be scored. Rates differ by the time of year."""
    terms = careers.terms
    earlier = terms.filter(
        col("term_start") <= pl.lit(term["term_start"]) - pl.duration(days=_ALMOST_A_YEAR)
    )
    alike = earlier.filter(season=term["season"]) if term["year_before"] is not None else earlier
    alike = alike.filter(is_optional=term["is_optional"])
    start = f"There is too little history to say who will return after {term['term']}. "
    if not alike["is_lesson"].any():
        if careers.without_awards:
            return start + _no_awards_of(careers.without_awards)
        if len(doubted := alike.filter("is_doubtful")):
            return start + _few_returned(doubted)
        return start + (
            "It needs the same term of an earlier year, and the term after that. Add the "
            "registrar's extracts for earlier years."
        )
    if lessons["record"] is None:
        return start + (
            f"It needs {LEAST_ROWS} past terms of students, with {LEAST_EACH} who left and "
            f"{LEAST_EACH} who did not. Add the registrar's extracts for earlier years."
        )
    return None


def note(ctx: Context, term: dict[str, Any], careers: Careers) -> str | None:
    no_next = f"No term after {term['term']} is known. Add its start and end under [terms.NAME]."
    notes = {
        NO_AWARDS: not ctx.settings.has_awards,
        no_next: term["next_term"] is None,
        _no_awards_of(careers.without_awards): careers.without_awards,
        _NO_RESULTS: not ctx.db.query("returns/has_results", as_of=careers.as_of).item(),
    }
    return " ".join(filter(notes.get, notes)) or None


def _no_awards_of(terms: list[str]) -> str:
    return (
        f"No award matches a student of {name_some(terms)}, so nobody is said to have left then. "
        "Load the newer awards, with the ids that the registrar's extracts have."
    )


def report_note(ctx: Context, text: str, as_of: date, *, has_forecast: bool) -> None:
    ctx.report(Finding(CHECK, "warning" if has_forecast else _status(ctx), text, as_of=as_of))


def report_terms(ctx: Context, careers: Careers) -> None:
    status = _status(ctx)
    if len(doubted := careers.terms.filter("is_doubtful")):
        ctx.report(Finding(f"{CHECK}.few_returned", status, _few_returned(doubted)))
    if careers.without_awards:
        ctx.report(Finding(f"{CHECK}.no_awards", status, _no_awards_of(careers.without_awards)))
    if careers.terms.is_empty():
        message = (
            "No course has a term, so nobody's return is followed. Give the registrar's extract a "
            'term column, with columns = { term = "its header" }, or set course_pattern under '
            "[matching]."
        )
        ctx.report(Finding(CHECK, status, message))


def _few_returned(terms: pl.DataFrame) -> str:
    following = name_some(terms["next_term"])
    return (
        f"Few of the students of {name_some(terms['term'])} are in the term after ({following}), "
        f"so nothing is learnt from them. {_OPTIONAL}; if its extract is partial, load the rest."
    )


def _status(ctx: Context) -> Status:
    """A site that only scores its courses is told, and not warned."""
    return "warning" if ctx.settings.has_awards or not ctx.settings.has_platform else "info"
