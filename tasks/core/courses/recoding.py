"""Offerings that the registrar no longer lists: recoded, cancelled, or left out by mistake."""

from collections import defaultdict
from dataclasses import replace
from datetime import date
from functools import cache
from typing import NamedTuple

import polars as pl

from stillhere.tasks.base.findings import Finding, Status
from stillhere.tasks.context import Context
from stillhere.tasks.core.courses.offering import Offering
from stillhere.tasks.core.courses.uses import DAY, Dates, Use
from stillhere.tasks.core.holds import Hold
from stillhere.tasks.settings import Settings


def settle(
    ctx: Context, offerings: dict[str, Offering], uses: list[Use], today: date
) -> list[Hold]:
    """Carry recoded offerings over and close cancelled ones. The rest are held."""
    settings = ctx.settings
    ends = [(name, offering.dates(settings).end) for name, offering in offerings.items()]
    calendars = pl.DataFrame(ends, {"course_id": pl.String, "end_date": pl.Date}, orient="row")
    dropped = ctx.db.query("core/courses/dropped", calendars=calendars).filter(
        pl.col("course_id").is_in(list(offerings))
    )
    recoded = set()
    for old_id, new_id, day in _recodings(ctx, offerings, uses, dropped):
        _carry_over(settings, offerings, uses, old_id, new_id, day)
        recoded.add(old_id)
        message = f"From the extract of {day}, {new_id} is taken to be {old_id} under a new code."
        ctx.report(Finding("course_recoded", "info", message, course_id=new_id))

    holds = []
    for course_id, source, last_listed, _, dropped_on in dropped.rows():
        if course_id in recoded or (offering := offerings.get(course_id)) is None:
            continue
        start, end = offering.dates(settings)
        if settings.matching.is_cancelled(course_id):
            offering.closed_on = dropped_on or last_listed + DAY
        elif dropped_on and start and dropped_on < start:
            offering.closed_on = dropped_on
            message = (
                f"{course_id} left the extracts of source {source} on {dropped_on}, before it "
                "began, so it is taken to be cancelled. If it is not, list it again."
            )
            is_news = today <= (end or start) and settings.matching.wants(course_id)
            status: Status = "warning" if is_news else "info"
            ctx.report(Finding("course_cancelled", status, message, source, course_id))
        elif dropped_on and end and dropped_on <= end:
            message = (
                f"The extract of {dropped_on} from source {source} no longer lists {course_id}, so "
                "it is held. If it is still taught, export it again. If it was cancelled or has a "
                f'new code, set cancelled = ["{course_id}"] under [matching]. If it has finished, '
                f'give its real end under [courses."{course_id}"].'
            )
            holds.append(Hold(course_id, "course_dropped", dropped_on, message))
    return holds


def _recodings(
    ctx: Context, offerings: dict[str, Offering], uses: list[Use], dropped: pl.DataFrame
) -> list[tuple[str, str, date]]:
    """Old and new codes, oldest first. Where two would fit equally well, neither is taken."""
    heirs = _heirs(ctx, offerings, uses, dropped)
    if not heirs:
        return []
    fits = {}
    for old_id, new_id, day, overlap, in_its_place in ctx.db.query(
        "core/courses/successors", dropped=dropped.filter(pl.col("course_id").is_in(list(heirs)))
    ).rows():
        same_place = new_id in heirs[old_id].by_place
        if same_place or (in_its_place and new_id in heirs[old_id].by_time):
            fits[old_id, new_id, day] = (same_place, overlap)
    return [
        pair
        for pair, fit in fits.items()
        if all(
            rival == pair or fit > other
            for rival, other in fits.items()
            if rival[0] == pair[0] or rival[1] == pair[1]
        )
    ]


class _Heirs(NamedTuple):
    by_place: set[str]
    by_time: set[str]


class _Time(NamedTuple):
    dates: Dates
    term: str | None

    def is_same(self, new: "_Time", first_listed: date) -> bool:
        if all(self.dates) and all(new.dates):
            return self.dates.overlaps(new.dates)
        if self.term and new.term:
            return self.term == new.term
        return all(self.dates) and self.dates.overlaps(Dates(first_listed, first_listed))


def _heirs(
    ctx: Context, offerings: dict[str, Offering], uses: list[Use], dropped: pl.DataFrame
) -> dict[str, _Heirs]:
    """For each dropped course that has any, those that could be it under a new code.

    A cohort's next course has the same students too, but at another time or in its own place.
    Finished terms have no heirs, so their rolls are never compared with later ones.
    """
    settings = ctx.settings

    @cache
    def module_and_term(course_id: str) -> tuple[str, str | None]:
        return offerings[course_id].module_and_term(settings)

    def time_of(offering: Offering) -> _Time:
        return _Time(offering.dates(settings), module_and_term(offering.course_id)[1])

    tenants = defaultdict[Use, set[str]](set)
    arrivals = defaultdict[tuple[_Time, date], list[str]](list)
    registered = ctx.db.query("core/courses/registered").group_by("course_id")
    for name, day in registered.agg(pl.col("first_listed").min()).rows():
        if name in offerings:
            arrivals[time_of(offerings[name]), day].append(name)
            for use in offerings[name].uses:
                tenants[use].add(name)

    @cache
    def listed_later(time: _Time, last_listed: date) -> list[str]:
        return [
            name
            for (new, day), names in arrivals.items()
            if day > last_listed and time.is_same(new, day)
            for name in names
        ]

    heirs = {}
    for old_id, last_listed in dropped.select("course_id", "last_listed").rows():
        old = _with_former_uses(offerings[old_id], uses)
        by_place = {name for use in old.uses for name in tenants[use]} - {old_id}
        by_time = {
            name
            for name in listed_later(time_of(old), last_listed)
            if not offerings[name].uses or module_and_term(name)[0] == module_and_term(old_id)[0]
        }
        if (by_place or by_time) and not settings.matching.is_cancelled(old_id):
            heirs[old_id] = _Heirs(by_place, by_time)
    return heirs


def _with_former_uses(offering: Offering, uses: list[Use]) -> Offering:
    """If its place has been given the new code, it matches nothing now."""
    former = offering.uses or [use for use in uses if offering.course_id.upper() in use.codes]
    return replace(offering, uses=former)


def _carry_over(
    settings: Settings,
    offerings: dict[str, Offering],
    uses: list[Use],
    old_id: str,
    new_id: str,
    day: date,
) -> None:
    """A running offering goes on under the new code. A finished one keeps its own."""
    old = offerings.get(old_id) or next(o for o in offerings.values() if old_id in o.listings)
    new = offerings[new_id]
    old.uses = list(dict.fromkeys([*_with_former_uses(old, uses).uses, *new.uses]))
    listings = old.listings | {old_id: day, new_id: None}
    if day > (old.dates(settings).end or date.max):
        old.listings = listings
        del offerings[new_id]
    else:
        old.closed_on = new.opened_on = day
        new.uses, new.listings = list(old.uses), listings
        new.former_ids = [old_id, *old.former_ids]
