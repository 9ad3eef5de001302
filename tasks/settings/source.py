"""What a source is: its settings, a few facts about its nature, and a way to read it."""

from abc import abstractmethod
from typing import Any, ClassVar

from pydantic import Field

from stillhere.tasks.settings.section import Section

# The key, in a source's memory, of the courses that each have downloads of their own.
DOWNLOADED = "downloaded_courses"


class Source(Section):
    """A subclass's fields are the keys of its [sources.NAME] table."""

    # It says who is enrolled in the courses of the other sources.
    registrar: ClassVar[bool] = False
    # Where two sources cover a course's day, the lower number wins, and then the one with more.
    priority: ClassVar[int] = 50
    # It is a feed, in which a silent day may be an outage, and not an export made by hand.
    continuous: ClassVar[bool] = True
    # It shows who was active. One that does not is never silent, and finds nobody's account.
    has_activity: ClassVar[bool] = True
    # What messages call the system that it reads, if it is made for one.
    platform: ClassVar[str | None] = None
    # What to set if its accounts match nobody. It may name {source.…} and {matching.…}.
    id_remedy: ClassVar[str | None] = None
    # Its times are instants, whose day depends on the time zone.
    needs_timezone: ClassVar[bool] = False
    # It is a whole archive, so a new read replaces the last where others add to it.
    whole: ClassVar[bool] = False

    kind: str = Field(description="The kind of source.")

    @property
    def has_moodle_ids(self) -> bool:
        """Whether it names users by Moodle's ids, which another source's accounts can translate."""
        return False

    @property
    def value_names(self) -> list[str]:
        """The names that it stages in student_values, each of which becomes a topic of features."""
        return []

    @abstractmethod
    def read(self, intake: Any) -> None:
        """Add whatever is new to an `ingest.intake.Intake`. Its tables are in sql/schema/staged."""
