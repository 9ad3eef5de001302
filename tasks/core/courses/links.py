"""The period for which each place serves an offering."""

from collections import defaultdict
from datetime import date

import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.core.courses.offering import Offering
from stillhere.tasks.core.courses.uses import DAY, LEAD_IN, Place, Use, priority

SCHEMA = {
    "course_id": pl.String,
    "source": pl.String,
    "lms_course_id": pl.String,
    "priority": pl.Int32,
    "is_shared": pl.Boolean,
    "has_registrar": pl.Boolean,
    "from_read": pl.Int64,
    "to_read": pl.Int64,
    "from_day": pl.Date,
    "to_day": pl.Date,
    "arrival": pl.Int32,
    "is_replaced": pl.Boolean,
    "may_be_copy": pl.Boolean,
}
# An offering's first and last day.
Span = tuple[date, date]


def rows(
    ctx: Context, offerings: list[Offering], spans: dict[str, Span], uses: list[Use]
) -> pl.DataFrame:
    """The rows of course_links."""
    parents = _parents(ctx, uses)
    linked = {offering.course_id: _linked(offering, parents) for offering in offerings}
    turns = _turns(linked, spans, uses)
    found = []
    for offering in offerings:
        span, own = spans[offering.course_id], linked[offering.course_id]
        for arrival, use in enumerate(own):
            took_over = any(use.replaces(other) for other in own)
            is_late = use.first.seen_on >= span[0]
            found.append(
                (
                    offering.course_id,
                    *use.place,
                    priority(ctx.settings, use.place[0]),
                    use not in offering.uses,
                    offering.has_registrar,
                    use.from_read,
                    use.to_read,
                    *_days(span, turns[use.place, use.from_read], use.log.reset_on),
                    arrival,
                    offering.is_replaced(use),
                    arrival > 0 and (took_over or is_late or _has_namesake(use, own)),
                )
            )
    return pl.DataFrame(found, SCHEMA, orient="row")


def _parents(ctx: Context, uses: list[Use]) -> dict[Place, list[tuple[int, Use]]]:
    """For each place, those where its students also work, with the read that first said so."""
    by_place = defaultdict[Place, list[Use]](list)
    for use in uses:
        by_place[use.place].append(use)
    parents = defaultdict[Place, list[tuple[int, Use]]](list)
    for source, parent, child, read in ctx.db.connection.table("history.lms_links").fetchall():
        then = [use for use in by_place[source, parent] if use.from_read <= read <= use.to_read]
        parents[source, child] += [(read, use) for use in then]
    return parents


def _linked(offering: Offering, parents: dict[Place, list[tuple[int, Use]]]) -> list[Use]:
    """One use for each place and site, in the order in which they appeared."""
    shared = [
        parent
        for use in offering.uses
        for read, parent in parents[use.place]
        if use.from_read <= read <= use.to_read
    ]
    distinct = {(use.place, use.from_read): use for use in reversed([*offering.uses, *shared])}
    return sorted(
        distinct.values(), key=lambda use: (use.first.read_after, len(use.place[1]), use.place)
    )


def _has_namesake(use: Use, own: list[Use]) -> bool:
    return any(other is not use and other.last.code == use.last.code for other in own)


def _turns(
    linked: dict[str, list[Use]], spans: dict[str, Span], uses: list[Use]
) -> dict[tuple[Place, int], dict[Span, date]]:
    """The classes that took turns in each place, and the last day known to precede each one."""
    turns = defaultdict[tuple[Place, int], dict[Span, date]](dict)
    served = {use for own in linked.values() for use in own}
    tenancies = [(use, spans[course_id]) for course_id, own in linked.items() for use in own]
    for use in uses:
        start, end = use.calendar
        if use not in served and start and use.first.read_after > 0:
            tenancies.append((use, (start, end or start)))
    for use, span in tenancies:
        turns[use.place, use.from_read].setdefault(span, use.first.unchanged_on)
    return turns


def _days(span: Span, turns: dict[Span, date], resets: list[date]) -> Span:
    """A turn begins with the reset or the last read before it, and not inside the turn before."""

    def begins(turn: Span) -> date:
        start = turn[0]
        signs = [end + DAY for _, end in turns if end < start]
        # The work that a longer course had done by then in the same place is not this one's.
        signs += [start for first, end in turns if first + LEAD_IN <= start <= end]
        signs += [day for day in resets if day <= start]
        return min(start, max(*signs, start - LEAD_IN, turns[turn])) if signs else date.min

    later = [turn for turn in turns if turn[0] > span[1]]
    return begins(span), begins(min(later)) - DAY if later else date.max
