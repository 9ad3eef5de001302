"""An offering while it is being worked out."""

from dataclasses import dataclass, field
from datetime import date

from stillhere.tasks.core.courses.uses import Dates, Use
from stillhere.tasks.settings import Settings


@dataclass
class Offering:
    course_id: str
    uses: list[Use] = field(default_factory=list)
    has_registrar: bool = True
    # Its codes before a recoding, newest first.
    former_ids: list[str] = field(default_factory=list)
    # Each code under which the registrar's rows are this offering's, and when it was dropped.
    listings: dict[str, date | None] = field(default_factory=dict)
    opened_on: date | None = None
    closed_on: date | None = None

    def dates(self, settings: Settings) -> Dates:
        """From the settings, and else from the places that are still in use."""
        dates = Dates()
        for course_id in [self.course_id, *self.former_ids]:
            dates = dates.over(Dates.declared(settings, course_id))
        for use in sorted(self.uses, key=self.is_replaced):
            dates = dates.over(use.dates)
        return dates

    def is_replaced(self, use: Use) -> bool:
        return any(other.replaces(use) for other in self.uses)
