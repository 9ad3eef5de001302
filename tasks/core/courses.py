"""Which courses are scored, where their students work, and when they run."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date

import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context
from stillhere.tasks.settings import Settings
from stillhere.tasks.settings.calendar import MAX_COURSE_DAYS, Calendar
from stillhere.tasks.settings.section import suggestion
from stillhere.tasks.sources.tabular import read_table

LINKS = {
    "course_id": pl.String,
    "source": pl.String,
    "lms_course_id": pl.String,
    "priority": pl.Int32,
    "is_shared": pl.Boolean,
    "has_registrar": pl.Boolean,
}
CALENDARS = {
    "course_id": pl.String,
    "module": pl.String,
    "term": pl.String,
    "start_date": pl.Date,
    "end_date": pl.Date,
}
BREAKS = {"course_id": pl.String, "first_day": pl.Date, "last_day": pl.Date}


@dataclass(frozen=True)
class LmsCourse:
    source: str
    lms_course_id: str
    code: str
    start_date: date | None
    end_date: date | None


@dataclass(frozen=True)
class Catalogue:
    links: pl.DataFrame
    calendars: pl.DataFrame
    breaks: pl.DataFrame


def read_crosswalk(settings: Settings) -> list[tuple[str, str]]:
    """Pairs of Moodle's code or id and the registrar's code."""
    if settings.matching.crosswalk is None:
        return []
    columns = ["lms_course", "course_id"]
    rows = read_table(settings.matching.crosswalk, required=columns).select(columns)
    return rows.drop_nulls().rows()


def catalogue(ctx: Context, crosswalk: list[tuple[str, str]]) -> Catalogue:
    settings = ctx.settings
    # A source that has left the settings comes last.
    priority = defaultdict(lambda: 100, {name: s.priority for name, s in settings.sources.items()})
    lms_courses = [LmsCourse(*row) for row in ctx.db.query("core/lms_courses").rows()]
    lms_courses.sort(key=lambda course: (priority[course.source], course.source))
    registered = ctx.db.query("core/registrar_courses")
    if not settings.has_registrar:
        # A registrar that has left the settings no longer says who is enrolled.
        registered = registered.filter(pl.col("source").is_in([c.source for c in lms_courses]))
    matches = _match(settings, registered["course_id"].to_list(), lms_courses, crosswalk)
    with_registrar = set(matches)
    if not settings.has_registrar:
        self_contained = set(registered["source"])
        matches |= _stand_alone([c for c in lms_courses if c.source not in self_contained])

    parents = defaultdict(list)
    for source, parent, child in ctx.db.connection.table("history.lms_links").fetchall():
        parents[source, child].append(parent)

    pruned = dict(ctx.db.query("core/pruned_until").rows())
    links, calendars, breaks = [], [], []
    for course_id, own in sorted(matches.items()):
        if not settings.matching.wants(course_id):
            continue
        calendar = _calendar(ctx, course_id, own)
        if calendar is None or (calendar.end or date.max) <= pruned.get(course_id, date.min):
            continue
        module, term = settings.matching.module_and_term(course_id)
        calendars.append((course_id, module, term, calendar.start, calendar.end))
        breaks += [(course_id, *days) for days in calendar.breaks or ()]
        places = {(c.source, p): True for c in own for p in parents[c.source, c.lms_course_id]}
        places |= {(c.source, c.lms_course_id): False for c in own}
        links += [
            (course_id, source, place, priority[source], is_shared, course_id in with_registrar)
            for (source, place), is_shared in places.items()
        ]
    _report_unused_calendars(ctx, list(matches))
    return Catalogue(
        pl.DataFrame(links, LINKS, orient="row"),
        pl.DataFrame(calendars, CALENDARS, orient="row"),
        pl.DataFrame(breaks, BREAKS, orient="row"),
    )


def _match(
    settings: Settings,
    course_ids: list[str],
    lms_courses: list[LmsCourse],
    crosswalk: list[tuple[str, str]],
) -> dict[str, list[LmsCourse]]:
    """Each registrar course's LMS courses: by the crosswalk, its code, or its module and term."""

    def parts(code: str) -> tuple[str, str | None]:
        module, term = settings.matching.module_and_term(code)
        return module.upper(), term and term.upper()

    by_code, by_id, by_parts = defaultdict(list), defaultdict(list), defaultdict(list)
    for course in lms_courses:
        by_code[course.code.upper()].append(course)
        by_id[course.lms_course_id].append(course)
        by_parts[parts(course.code)].append(course)
    stated = defaultdict[str, list[LmsCourse]](list)
    for lms_course, course_id in crosswalk:
        stated[course_id.upper()] += by_code[lms_course.upper()] or by_id[lms_course]

    exact = {course for course_id in course_ids for course in by_code[course_id.upper()]}
    return {
        course_id: stated[course_id.upper()]
        or by_code[course_id.upper()]
        + [course for course in by_parts[parts(course_id)] if course not in exact]
        for course_id in course_ids
    }


def _stand_alone(lms_courses: list[LmsCourse]) -> dict[str, list[LmsCourse]]:
    """With no registrar a course goes by its code, which a later namesake extends with its id."""
    matches: dict[str, list[LmsCourse]] = defaultdict(list)
    for course in lms_courses:
        taken = any(other.source == course.source for other in matches[course.code])
        matches[f"{course.code}#{course.lms_course_id}" if taken else course.code].append(course)
    return matches


def _calendar(ctx: Context, course_id: str, own: list[LmsCourse]) -> Calendar | None:
    calendar = ctx.settings.declared_calendar(course_id)
    for course in own:
        calendar = calendar.over(
            Calendar.model_construct(start=course.start_date, end=course.end_date)
        )
    if calendar.start is None or calendar.end is None:
        fault = f"has no {'end' if calendar.start else 'start or end'} date"
    elif calendar.end < calendar.start:
        fault = f"ends ({calendar.end}) before it starts ({calendar.start})"
    elif (calendar.end - calendar.start).days >= MAX_COURSE_DAYS:
        fault = f"lasts over {MAX_COURSE_DAYS:,} days"
    else:
        return calendar
    message = (
        f"{course_id} {fault}, so it is skipped. Give start and end under "
        f'[courses."{course_id}"] or under its term.'
    )
    ctx.report(Finding("course_dates", "warning", message, course_id=course_id))
    return None


def _report_unused_calendars(ctx: Context, course_ids: list[str]) -> None:
    """A misspelt course or term would otherwise lose its breaks without a word."""
    settings = ctx.settings
    terms = {settings.matching.module_and_term(course_id)[1] for course_id in course_ids} - {None}
    for what, declared, known in [
        ("course", settings.courses, sorted(course_ids)),
        ("term", settings.terms, sorted(map(str, terms))),
    ]:
        unused = {name.upper() for name in declared} - {name.upper() for name in known}
        for name in declared:
            if course_ids and name.upper() in unused:
                hint = suggestion(name, known, 5) if known else "see course_pattern in [matching]."
                message = f"[{what}s.{name}] names no {what} in the sources so far; {hint}"
                ctx.report(Finding(f"unknown_{what}", "warning", message))
