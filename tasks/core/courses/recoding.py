"""Offerings that the registrar no longer lists: recoded, cancelled, or left out by mistake."""

from collections import Counter
from datetime import date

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
    settings = ctx.settings
    dropped = _may_have_successors(ctx, offerings, uses, dropped)
    if dropped.is_empty():
        return []
    fits = {}
    for old_id, new_id, day, overlap, in_its_place in ctx.db.query(
        "core/courses/successors", dropped=dropped
    ).rows():
        if new_id not in offerings or settings.matching.is_cancelled(old_id):
            continue
        old, new = _with_former_uses(offerings[old_id], uses), offerings[new_id]
        same_place = not set(old.uses).isdisjoint(new.uses)
        if same_place or (in_its_place and _may_continue(settings, old, new, day)):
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


def _may_have_successors(
    ctx: Context, offerings: dict[str, Offering], uses: list[Use], dropped: pl.DataFrame
) -> pl.DataFrame:
    """Leave out the courses that share no place, and that `_may_continue` would refuse by time.

    That is nearly all of every finished term, whose rolls would be compared with all later ones.
    """
    settings = ctx.settings
    tenants = Counter(use for offering in offerings.values() for use in offering.uses)
    # When each was first listed, when it began, and its term if only that can tell.
    newcomers = set[tuple[date, date, str | None]]()
    for name, _, day in ctx.db.query("core/courses/registered").rows():
        start, end = offerings[name].dates(settings) if name in offerings else Dates()
        term = settings.matching.module_and_term(name)[1]
        newcomers.add((day, start, None) if start and end else (day, day, term))

    def is_over(name: str, last_listed: date) -> bool:
        old = _with_former_uses(offerings[name], uses)
        if any(tenants[use] > (use in offerings[name].uses) for use in old.uses):
            return False
        start, end = old.dates(settings)
        term = settings.matching.module_and_term(name)[1] or ""
        if start is None or end is None:
            return False
        return not any(
            day > last_listed and (began <= end or its_term == term)
            for day, began, its_term in newcomers
        )

    over = [row[0] for row in dropped.select("course_id", "last_listed").rows() if is_over(*row)]
    return dropped.remove(pl.col("course_id").is_in(over))


def _with_former_uses(offering: Offering, uses: list[Use]) -> Offering:
    """If its place has been given the new code, it matches nothing now."""
    former = offering.uses or [use for use in uses if offering.course_id.upper() in use.codes]
    return Offering(offering.course_id, former, former_ids=offering.former_ids)


def _may_continue(settings: Settings, old: Offering, new: Offering, day: date) -> bool:
    """A cohort's next course has the same students too, but at another time or in its own place."""
    old_module, old_term = settings.matching.module_and_term(old.course_id)
    new_module, new_term = settings.matching.module_and_term(new.course_id)
    if new.uses and new_module != old_module:
        return False
    before, after = old.dates(settings), new.dates(settings)
    if all(before) and all(after):
        return before.overlaps(after)
    if old_term and new_term:
        return old_term == new_term
    return all(before) and before.overlaps(Dates(day, day))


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
