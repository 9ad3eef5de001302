"""An offering while it is being worked out."""

from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from stillhere.tasks.core.courses.uses import Dates, Use
from stillhere.tasks.settings import Settings
from stillhere.tasks.settings.calendar import Calendar


class Entry(NamedTuple):
    """What the registrar says of a course in columns of their own."""

    module: str | None = None
    term: str | None = None
    section: str | None = None
    class_number: str | None = None
    start: date | None = None
    end: date | None = None


@dataclass
class Offering:
    course_id: str
    uses: list[Use] = field(default_factory=list)
    has_registrar: bool = True
    entry: Entry = field(default_factory=Entry)
    # Its codes before a recoding, newest first.
    former_ids: list[str] = field(default_factory=list)
    # Each code under which the registrar's rows are this offering's, and when it was dropped.
    listings: dict[str, date | None] = field(default_factory=dict)
    opened_on: date | None = None
    closed_on: date | None = None

    @property
    def code(self) -> str:
        """Its id without the ending that tells it from another section, or from a namesake."""
        if not self.has_registrar:
            return self.course_id.partition("#")[0] or self.course_id
        code = self.course_id
        for ending in filter(None, (self.entry.class_number, self.entry.section)):
            code = code.removesuffix(f"-{ending}")
        return code

    def module_and_term(self, settings: Settings) -> tuple[str, str | None]:
        entry = self.entry
        if entry.module:
            return entry.module, entry.term
        module, term = settings.matching.module_and_term(self.code)
        if entry.term and not term:
            return module.removesuffix(f"-{entry.term}"), entry.term
        return module, term

    def own_calendar(self, settings: Settings) -> Calendar:
        """What is said of this course alone: in the settings, and else by the registrar."""
        calendar = Calendar.model_construct(start=self.entry.start, end=self.entry.end)
        for course_id in reversed([self.course_id, *self.former_ids]):
            calendar = settings.own_calendar(course_id).over(calendar)
        return calendar

    def term_calendar(self, settings: Settings) -> Calendar:
        calendar = settings.term_calendar(self.module_and_term(settings)[1])
        for course_id in self.former_ids:
            term = settings.matching.module_and_term(course_id)[1]
            calendar = calendar.over(settings.term_calendar(term))
        return calendar

    def calendar(self, settings: Settings) -> Calendar:
        return self.own_calendar(settings).over(self.term_calendar(settings))

    def dates(self, settings: Settings) -> Dates:
        """From its calendar, and else from the places that are still in use."""
        dates = Dates.of(self.calendar(settings))
        for use in sorted(self.uses, key=self.is_replaced):
            dates = dates.over(use.dates)
        return dates

    def is_replaced(self, use: Use) -> bool:
        return any(other.replaces(use) for other in self.uses)
