"""Finding an offering's place from who worked there, when no code that was ever read names it.

That is how a course looks that was renamed or reset before stillhere first read it, or under a
release that kept only the newest name.
"""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import date

import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context
from stillhere.tasks.core.courses.offering import Offering
from stillhere.tasks.core.courses.uses import Dates, Place, Use
from stillhere.tasks.settings import Settings

_SOUGHT = {"course_id": pl.String, "start_date": pl.Date, "end_date": pl.Date}
_KNOWN = {"course_id": pl.String, "source": pl.String, "lms_course_id": pl.String}


def recover(ctx: Context, offerings: dict[str, Offering], uses: list[Use], today: date) -> None:
    """Give places to the offerings that lack one, or lack the one in which they began."""
    settings = ctx.settings
    scored = set(ctx.db.query("core/courses/once_scored")["course_id"])
    lost = set() if settings.has_registrar else scored - offerings.keys()
    everyone = offerings | {name: Offering(name, has_registrar=False) for name in sorted(lost)}
    tenants = defaultdict[Use, list[Offering]](list)
    for offering in offerings.values():
        for use in offering.uses:
            tenants[use].append(offering)
    by_place = defaultdict[Place, list[Use]](list)
    for use in uses:
        by_place[use.place].append(use)
    spare = "\n".join(code for use in uses if not tenants[use] for code in use.codes)
    times = _times(settings, list(everyone.values()))
    codes = "\n".join(code for use in uses for code in use.codes)
    signs = {name: _signs(settings, each, name in scored) for name, each in everyone.items()}
    # A search reads all activity, so it is made only where some code could bear a sign.
    sought = [
        offering
        for name, offering in everyone.items()
        if name.upper() in spare
        or (
            not offering.uses
            and (name in scored or all(times[name]))
            and any(sign.upper() in codes for sign in signs[name])
        )
    ]
    if not sought or not uses:
        return

    for course_id, places in _workplaces(ctx, sought, times).items():
        offering, time = everyone[course_id], times[course_id]
        # Without a registrar, a renamed course has become an offering of its own.
        stand_ins = [
            tenant
            for place in places
            for use in by_place[place]
            for tenant in tenants[use]
            if course_id in lost and _bears(use, course_id) and tenant.course_id not in scored
        ]
        free = [
            by_place[place]
            for place in places
            if not any(
                times[tenant.course_id].overlaps(time)
                for use in by_place[place]
                for tenant in tenants[use]
                if tenant not in stand_ins
            )
        ]
        found = _choose(signs[course_id], time, free)
        if found is None:
            continue
        was_reused = any(tenants[use] for use in by_place[found.place])
        has_ended = (time.end or found.dates.end or date.max) < today
        if not (offering.uses or has_ended or was_reused or course_id in scored):
            continue
        for tenant in stand_ins:
            offerings.pop(tenant.course_id, None)
        offering.uses.append(_as_it_was(found, time, is_first=bool(offering.uses)))
        tenants[found].append(offering)
        offerings[course_id] = offering
        message = (
            f"{course_id} is tied to course {found.place[1]} of source {found.place[0]}, now "
            f"{found.last.code}, since its class worked there."
        )
        ctx.report(Finding("course_recovered", "info", message, found.place[0], course_id))


def _times(settings: Settings, offerings: list[Offering]) -> dict[str, Dates]:
    """Each offering's dates, or else the commonest of its term."""
    own = {offering.course_id: offering.dates(settings) for offering in offerings}
    terms = {offering.course_id: offering.module_and_term(settings)[1] for offering in offerings}
    usual = defaultdict[str | None, Counter[Dates]](Counter)
    for name, dates in own.items():
        if terms[name] and all(dates):
            usual[terms[name]][dates] += 1
    return {
        name: dates.over(max(usual[terms[name]], key=usual[terms[name]].__getitem__, default=dates))
        for name, dates in own.items()
    }


def _workplaces(
    ctx: Context, sought: list[Offering], times: dict[str, Dates]
) -> dict[str, list[Place]]:
    windows = [(o.course_id, *times[o.course_id].over(Dates(date.min, date.max))) for o in sought]
    known = [(o.course_id, *use.place) for o in sought for use in o.uses]
    places = defaultdict(list)
    for course_id, source, lms_course_id in ctx.db.query(
        "core/courses/workplaces",
        sought=pl.DataFrame(windows, _SOUGHT, orient="row"),
        known=pl.DataFrame(known, _KNOWN, orient="row"),
    ).rows():
        places[course_id].append((source, lms_course_id))
    return places


def _signs(settings: Settings, offering: Offering, was_scored: bool) -> list[str]:
    """What the code of its place must bear, best first, since a class may share other places too.

    Any code will do for one that once had a place.
    """
    if offering.uses:
        return [offering.course_id]
    module, _ = offering.module_and_term(settings)
    return [offering.course_id, module] + [""] * was_scored


def _choose(signs: list[str], time: Dates, free: list[list[Use]]) -> Use | None:
    uses = [
        next((use for use in each if use.calendar.overlaps(time)), each[0]) for each in free if each
    ]
    for sign in signs:
        if named := [use for use in uses if not sign or _bears(use, sign)]:
            return named[0] if len(named) == 1 else None
    return None


def _bears(use: Use, name: str) -> bool:
    word = re.compile(rf"(?<![A-Z0-9]){re.escape(name.upper())}(?![0-9])")
    return any(map(word.search, use.codes))


def _as_it_was(use: Use, time: Dates, *, is_first: bool) -> Use:
    """The use with the offering's dates. One that came before another has been replaced by it."""
    dates = use.dates.over(time) if use.dates.overlaps(time) else time
    versions = [replace(use.last, read_after=-1, last_read=-1)] if is_first else use.versions
    return replace(use, dates=dates, declared=Dates(), versions=versions)
