"""Which uses of an activity source's courses bear an offering's code."""

import re
from collections import defaultdict
from datetime import date
from itertools import permutations

from stillhere.tasks.core.courses.offering import Entry, Offering
from stillhere.tasks.core.courses.uses import Dates, Place, Use
from stillhere.tasks.core.matching_files import Crosswalk
from stillhere.tasks.settings import Settings


def with_registrar(
    settings: Settings,
    first_listed: dict[str, date],
    entries: dict[str, Entry],
    uses: list[Use],
    crosswalk: Crosswalk,
) -> dict[str, Offering]:
    """Each of the registrar's courses, tied by the crosswalk, its code, or its module and term."""
    offerings = {
        course_id: Offering(course_id, entry=entries[course_id], listings={course_id: None})
        for course_id in first_listed
    }
    stated = _stated(settings, offerings, first_listed, uses, crosswalk)
    named = _named(settings, list(offerings.values()), uses)
    for course_id, offering in offerings.items():
        offering.uses = stated.get(course_id) or named[course_id]
        if not stated.get(course_id):
            _drop_namesakes(settings, offering)
    return offerings


def without_registrar(settings: Settings, uses: list[Use]) -> dict[str, Offering]:
    """A course goes by its code, which a later namesake extends with its id, or else its start."""
    offerings: dict[str, Offering] = {}
    bearers = defaultdict[str, list[Offering]](list)
    for use in uses:
        earlier = [offering for code in sorted(use.codes) for offering in bearers[code]]
        offering = next((each for each in earlier if _is_restored(use, each)), None)
        if offering is None:
            course_id = _free_id(_settled_code(use), use, offerings)
            offering = offerings.setdefault(course_id, Offering(course_id, has_registrar=False))
        offering.uses.append(use)
        for code in use.codes:
            bearers[code].append(offering)
    return offerings


def _named(settings: Settings, offerings: list[Offering], uses: list[Use]) -> dict[str, list[Use]]:
    """A use goes by its newest code that names a course. Once finished, it keeps its course."""

    def capitals(module: str, term: str | None) -> tuple[str, str | None]:
        return module.upper(), term and term.upper()

    by_code, by_parts = defaultdict(list), defaultdict(list)
    by_section, by_module = defaultdict(list), defaultdict(list)
    for offering in offerings:
        course_id, (module, term) = offering.course_id, offering.module_and_term(settings)
        by_code[course_id.upper()].append(course_id)
        by_parts[capitals(module, term)].append(course_id)
        if any(offering.entry[:4]):
            for spelling in _section_spellings(module, term, offering.entry):
                by_section[spelling].append(course_id)
            for spelling in _spellings(module, term):
                by_module[spelling].append(course_id)
    exact, alike = defaultdict[str, list[Use]](list), defaultdict[str, list[Use]](list)
    for use in uses:
        found: list[list[Use]] = []
        for version in use.versions:
            if not (found and use.had_finished(version.seen_on)):
                code, bare = version.code, _bare(version.code)
                parts = capitals(*settings.matching.module_and_term(code))
                found = (
                    [exact[each] for each in by_code[code.upper()] or by_section[bare]]
                    or [alike[each] for each in by_parts[parts] or by_module[bare]]
                    or found
                )
        for matches in found:
            matches.append(use)
    return {each.course_id: exact[each.course_id] + alike[each.course_id] for each in offerings}


def _section_spellings(module: str, term: str | None, entry: Entry) -> set[str]:
    """The codes that a platform may give to one section, such as 12345.202710."""
    section, number = entry.section, entry.class_number
    choices: list[tuple[str | None, ...]] = [(module, section)] if section else []
    if number:
        choices += [(number,), (module, number), (module, section, number)]
    joined = {_bare(f"{term}{number}"), _bare(f"{number}{term}")} if number and term else set()
    return joined | {spelling for parts in choices for spelling in _spellings(*parts, term)}


def _spellings(*parts: str | None) -> set[str]:
    return set(map("-".join, permutations(map(_bare, filter(None, parts)))))


def _bare(code: str) -> str:
    """Its runs of letters and of digits, whatever their separators and leading zeros."""
    return "-".join(word.lstrip("0") or "0" for word in re.findall(r"\d+|[^\W\d_]+", code.upper()))


def _stated(
    settings: Settings,
    offerings: dict[str, Offering],
    first_listed: dict[str, date],
    uses: list[Use],
    crosswalk: Crosswalk,
) -> dict[str, list[Use]]:
    """A row of the crosswalk names a place. Of its uses, the one at the course's time is meant."""
    by_code, by_id = defaultdict(list), defaultdict(list)
    for use in uses:
        by_id[use.place[1]].append(use)
        for code in use.codes:
            by_code[code].append(use)
    spellings = {course_id.upper(): course_id for course_id in first_listed}
    stated = defaultdict[str, list[Use]](list)
    for lms_course, typed in crosswalk:
        if (course_id := spellings.get(typed.upper())) is None:
            continue
        time = offerings[course_id].dates(settings).over(Dates(first_listed[course_id]))
        places = defaultdict[Place, list[Use]](list)
        for use in by_code[lms_course.upper()] or by_id[lms_course]:
            places[use.place].append(use)
        meant = [
            next((use for use in each if use.calendar.overlaps(time)), each[-1])
            for each in places.values()
        ]
        stated[course_id] += [use for use in meant if use.calendar.overlaps(time)] or meant
    return stated


def _drop_namesakes(settings: Settings, offering: Offering) -> None:
    """Leave out what only shares the code: a false start, or a later course in the same source."""
    offering.uses = [
        use for use in offering.uses if use.was_taught() or not offering.is_replaced(use)
    ] or offering.uses
    oldest: dict[str, Use] = {}
    for use in sorted(offering.uses, key=lambda use: use.first.read_after):
        oldest.setdefault(use.place[0], use)

    def came_after(use: Use, first: Use) -> bool:
        end = Dates.of(offering.calendar(settings)).end or first.dates.end or date.max
        is_later = use.first.read_after > first.first.read_after
        return is_later and max(use.first.seen_on, use.dates.start or date.min) > end

    offering.uses = [use for use in offering.uses if not came_after(use, oldest[use.place[0]])]


def _is_restored(use: Use, offering: Offering) -> bool:
    """On a rebuilt site the accounts are new too, and only a registrar could say whose they are."""
    return any(
        use.replaces(old)
        and use.place != old.place
        and use.site_from == old.site_from
        and use.dates.overlaps(old.dates)
        for old in offering.uses
    )


def _settled_code(use: Use) -> str:
    """The code that it had on day 0. One that gives it no dates waits for one that does."""
    dated = [v for v in use.versions if all(v.declared.over(use.dates))] or use.versions
    start = use.calendar.start or date.max
    return next((v for v in reversed(dated) if v.seen_on <= start), dated[0]).code


def _free_id(code: str, use: Use, offerings: dict[str, Offering]) -> str:
    """Courses of different sources that have one code are one course."""
    source, lms_course_id = use.place
    same_place = code in offerings and any(old.place == use.place for old in offerings[code].uses)
    endings = [] if same_place else ["", f"#{lms_course_id}"]
    for ending in [*endings, f"#{use.dates.start or use.first.seen_on}"]:
        taken = offerings.get(code + ending)
        if taken is None or all(old.place[0] != source for old in taken.uses):
            return code + ending
    return f"{code}#{lms_course_id}#{use.first.read_after}"
