"""The terms in order, and which follows which."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

import polars as pl

from stillhere.tasks.context import Context

# A term may begin this long before the last one's exams are over, and still follow it.
_OVERLAP = timedelta(28)
# Until then, students are still enrolling.
_LATE_ENROLMENT = timedelta(14)
_YEAR, _SAME_TIME = timedelta(365), timedelta(45)
# With no next term known, a term's students are scored for this long after its end.
_LONGEST_WAIT = timedelta(183)
_SCHEMA = pl.Schema(
    {
        "place": pl.Int32(),
        "term": pl.String(),
        "term_start": pl.Date(),
        "term_end": pl.Date(),
        "is_optional": pl.Boolean(),
        "season": pl.String(),
        "year_before": pl.Int32(),
        "next_place": pl.Int32(),
        "next_term": pl.String(),
        "next_start": pl.Date(),
        "settled_on": pl.Date(),
        "required_before": pl.Int32(),
        "returns_in": pl.List(pl.Int32),
        "facts": pl.String(),
    }
)


@dataclass(frozen=True)
class Term:
    name: str
    start: date
    end: date
    is_optional: bool = False
    # The day from which its roll is known, or None.
    rolled_on: date | None = None
    # A digest of its enrolments, if it has any.
    facts: str | None = None

    @cached_property
    def middle(self) -> date:
        return self.start + (self.end - self.start) // 2


def as_known(ctx: Context, as_of: date) -> pl.DataFrame:
    """The terms of the settings and of the registrar's courses. The settings' dates come first."""
    settings = ctx.settings
    found = {row[0].upper(): row for row in ctx.db.query("returns/terms", as_of=as_of).rows()}
    declared = {name.upper(): (name, None, None, None, None) for name in settings.terms}
    terms = []
    for name, start, end, rolled_on, facts in (declared | found).values():
        own = settings.term_calendar(name)
        if (start := own.start or start) and (end := own.end or end):
            terms.append(Term(name, start, end, bool(own.optional), rolled_on, facts))
    laid = laid_out(terms, timedelta(settings.results_lag_days))
    is_far = pl.col("next_start") - pl.col("term_end") > _LONGEST_WAIT
    if laid.filter(is_far).is_empty() or not _has_undated_courses(ctx, as_of):
        return laid
    # The term in between is probably the one that has no dates.
    return laid.with_columns(
        pl.when(~is_far).then(pl.col("next_place", "next_term", "next_start", "settled_on")),
        returns_in=pl.when(~is_far).then("returns_in").otherwise([]),
    )


def _has_undated_courses(ctx: Context, as_of: date) -> bool:
    skipped = ctx.db.query("returns/skipped_courses", as_of=as_of)["course_id"]
    return any(map(ctx.settings.matching.wants, skipped))


def laid_out(terms: list[Term], results_lag: timedelta) -> pl.DataFrame:
    """One row per term, numbered by `place`.

    `season` is the earliest term at its time of year. `returns_in` has the next term, and any
    longer one that runs through it. From `settled_on`, a student who is in none of them has left.
    """
    terms = sorted(terms, key=lambda term: (term.start, term.end, term.name))
    places = {term: place for place, term in enumerate(terms)}
    required = [term for term in terms if not term.is_optional]
    seasons: dict[Term, str] = {}
    rows = []
    for term in terms:
        earliest = max(term.end - _OVERLAP, term.middle + timedelta(1))
        following = next((each for each in required if each.start >= earliest), None)
        last_year = _year_before(term, terms)
        seasons[term] = seasons[last_year] if last_year else term.name
        row = {
            "place": places[term],
            "term": term.name,
            "term_start": term.start,
            "term_end": term.end,
            "is_optional": term.is_optional,
            "season": seasons[term],
            "year_before": last_year and places[last_year],
            "required_before": sum(each.middle < term.start for each in required),
            "returns_in": [],
            "facts": term.facts,
        }
        if following:
            through = [each for each in required if each.start <= following.middle <= each.end]
            row |= {
                "next_place": places[following],
                "next_term": following.name,
                "next_start": following.start,
                "settled_on": _settled_on(following, terms, results_lag),
                "returns_in": [places[each] for each in through],
            }
        rows.append(row)
    return pl.DataFrame(rows, _SCHEMA)


def is_current(as_of: date) -> pl.Expr:
    """Whether a term has begun, and the next has not."""
    until = pl.coalesce("next_start", pl.col("term_end") + _LONGEST_WAIT)
    return (pl.col("term_start") <= as_of) & (until > as_of)


def _year_before(term: Term, terms: list[Term]) -> Term | None:
    def distance(other: Term) -> timedelta:
        return max(abs(term.start - other.start - _YEAR), abs(term.end - other.end - _YEAR))

    alike = (
        other
        for other in terms
        if other.is_optional == term.is_optional and other.start <= term.start
    )
    nearest = min(alike, key=distance)
    return nearest if distance(nearest) <= _SAME_TIME else None


def _settled_on(following: Term, terms: list[Term], results_lag: timedelta) -> date | None:
    """Late enrolments are in by then, and so are the graduations of a term that has just ended."""
    if following.rolled_on is None:
        return None
    last_end = max(each.end for each in terms if each.middle < following.start)
    graduations = min(last_end, following.start) + results_lag
    return max(following.start + _LATE_ENROLMENT, following.rolled_on, graduations)
