"""Every offering that can be scored, with its calendar and its places."""

from dataclasses import dataclass
from datetime import date, timedelta

import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.base.questions import BLANK, Question, toml_key, toml_line
from stillhere.tasks.context import Context
from stillhere.tasks.core.courses import (
    links,
    losses,
    matching,
    part_of_term,
    recoding,
    recovery,
    uses,
)
from stillhere.tasks.core.courses.offering import Entry, Offering
from stillhere.tasks.core.funnel import NOT_ON_LMS
from stillhere.tasks.core.holds import Hold
from stillhere.tasks.core.matching_files import Crosswalk
from stillhere.tasks.settings.calendar import MAX_COURSE_DAYS, MAX_ROLLING_DAYS, NO_END
from stillhere.tasks.settings.section import suggestion

CALENDARS = {
    "course_id": pl.String,
    "module": pl.String,
    "term": pl.String,
    "start_date": pl.Date,
    "end_date": pl.Date,
    "opened_on": pl.Date,
    "closed_on": pl.Date,
    # The last day that is laid out in course_days.
    "horizon": pl.Date,
}
_ROLLING_AHEAD = timedelta(days=400)
BREAKS = {"course_id": pl.String, "first_day": pl.Date, "last_day": pl.Date}
LISTINGS = {"course_id": pl.String, "listed_course": pl.String, "dropped_on": pl.Date}


@dataclass(frozen=True)
class Catalogue:
    links: pl.DataFrame
    calendars: pl.DataFrame
    breaks: pl.DataFrame
    # The codes under which the registrar's rows belong to each course.
    listings: pl.DataFrame
    holds: list[Hold]


def catalogue(ctx: Context, crosswalk: Crosswalk, reassignments: pl.DataFrame) -> Catalogue:
    settings = ctx.settings
    today = ctx.db.query("core/newest_day").item()
    pruned = dict(ctx.db.query("core/pruned_until").rows())
    all_uses = uses.find(ctx, reassignments, max(pruned.values(), default=date.min))
    offerings = _match(ctx, all_uses, crosswalk)
    recovery.recover(ctx, offerings, all_uses, today)
    holds = recoding.settle(ctx, offerings, all_uses, today)
    _report_unknown_names(ctx, offerings, today)

    kept, spans, calendars, breaks = [], {}, [], []
    for course_id, offering in sorted(offerings.items()):
        span = _span(ctx, offering, today) if settings.matching.wants(course_id) else None
        if span is None or span[1] <= pruned.get(course_id, date.min):
            continue
        kept.append(offering)
        spans[course_id] = span
        holds += losses.settle(settings, offering, span)
        _report_moved_end(ctx, offering, span[1], today)
        holds += part_of_term.settle(ctx, offering, span, today)
        names = offering.module_and_term(settings)
        horizon = max(span[0], today) + _ROLLING_AHEAD if span[1] == NO_END else span[1]
        calendars.append(
            (course_id, *names, *span, offering.opened_on, offering.closed_on, horizon)
        )
        breaks += [(course_id, *days) for days in offering.calendar(settings).breaks or ()]
    listings = [(each.course_id, *listing) for each in kept for listing in each.listings.items()]
    return Catalogue(
        links.rows(ctx, kept, spans, all_uses),
        pl.DataFrame(calendars, CALENDARS, orient="row"),
        pl.DataFrame(breaks, BREAKS, orient="row"),
        pl.DataFrame(listings, LISTINGS, orient="row"),
        [hold for hold in holds if hold.course_id in spans],
    )


def _match(ctx: Context, all_uses: list[uses.Use], crosswalk: Crosswalk) -> dict[str, Offering]:
    settings = ctx.settings
    registered = ctx.db.query("core/courses/registered")
    if not settings.has_registrar:
        # A registrar that has left the settings no longer says who is enrolled.
        registered = registered.filter(pl.col("source").is_in([u.place[0] for u in all_uses]))
    first_listed = registered.group_by("course_id", maintain_order=True).agg(pl.min("first_listed"))
    entries = {name: Entry(*said) for name, *said in ctx.db.query("core/courses/entries").rows()}
    offerings = matching.with_registrar(
        settings, dict(first_listed.rows()), entries, all_uses, crosswalk
    )
    if not settings.has_registrar:
        self_contained = set(registered["source"])
        others = [use for use in all_uses if use.place[0] not in self_contained]
        offerings |= matching.without_registrar(settings, others)
    return offerings


def _span(ctx: Context, offering: Offering, today: date) -> links.Span | None:
    course_id, (start, end) = offering.course_id, offering.dates(ctx.settings)
    if start is None or end is None:
        no_end = "has no end date, or only the default of a year after its start"
        fault = no_end if start else "has no start or end date"
        _ask_for_dates(ctx, offering, fault, ["start"] * (not start) + ["end"] * (not end))
        if offering.has_registrar and not offering.uses:
            message = f"{course_id} matches no course on {ctx.settings.platform}."
            ctx.report(Finding(NOT_ON_LMS, "info", message, course_id=course_id))
        return None
    if end < start:
        fault = f"ends ({end}) before it starts ({start})"
    elif end == NO_END and (today - start).days >= MAX_ROLLING_DAYS:
        fault = f"began over {MAX_ROLLING_DAYS:,} days ago"
    elif end != NO_END and (end - start).days >= MAX_COURSE_DAYS:
        fault = f"lasts over {MAX_COURSE_DAYS:,} days"
    else:
        return start, end
    keys = "start" if end == NO_END else "start and end"
    message = (
        f"{course_id} {fault}, so it is skipped. Give {keys} under "
        f'[courses."{course_id}"] or under its term.'
    )
    ctx.report(Finding("course_dates", "warning", message, course_id=course_id))
    return None


def _ask_for_dates(ctx: Context, offering: Offering, fault: str, keys: list[str]) -> None:
    course_id, (_, term) = offering.course_id, offering.module_and_term(ctx.settings)
    group, name = ("terms", term) if term else ("courses", course_id)
    # The settings may have the table already, in other letters.
    name = next((its for its in getattr(ctx.settings, group) if its.upper() == name.upper()), name)
    text = f"{course_id} {fault}, so it is skipped. A date is written like 2022-02-17."
    table, lines = f"{group}.{toml_key(name)}", tuple(toml_line(key, BLANK) for key in keys)
    ctx.ask(Question("course_dates", text, table, lines, course_id=course_id))


def _report_moved_end(ctx: Context, offering: Offering, end: date, today: date) -> None:
    """A finished course keeps its dates, which is wrong only if it had not really finished."""
    if offering.calendar(ctx.settings).end:
        return
    for use in offering.uses:
        moved = use.last.dates.end
        if moved and moved != use.dates.end and use.had_finished(today) and end < today <= moved:
            message = (
                f"{offering.course_id} had ended on {end} when its end was moved to {moved}, so "
                f'it keeps its dates. If it is still taught, set end under [courses."'
                f'{offering.course_id}"].'
            )
            ctx.report(Finding("course_dates", "warning", message, course_id=offering.course_id))


def _report_unknown_names(ctx: Context, offerings: dict[str, Offering], today: date) -> None:
    """A misspelt course or term would otherwise lose its breaks without a word."""
    settings = ctx.settings
    course_ids = list(offerings)
    terms = {offering.module_and_term(settings)[1] for offering in offerings.values()} - {None}
    # The next term is declared ahead, for students to return to, and a summer may have no classes.
    due = [
        name
        for name, its in settings.terms.items()
        if not its.optional and (its.start or today) <= today
    ]
    for what, where, declared, known in [
        ("course", "[courses.{}]", list(settings.courses), sorted(course_ids)),
        ("course", "{} in matching.cancelled", settings.matching.cancelled, sorted(course_ids)),
        ("term", "[terms.{}]", due, sorted(map(str, terms))),
    ]:
        unused = {name.upper() for name in declared} - {name.upper() for name in known}
        for name in declared:
            if course_ids and name.upper() in unused:
                hint = suggestion(name, known, 5) if known else "see course_pattern in [matching]."
                message = f"{where.format(name)} names no {what} in the sources so far; {hint}"
                ctx.report(Finding(f"unknown_{what}", "warning", message))
