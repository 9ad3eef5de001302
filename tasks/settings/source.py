"""What a source is: its settings, a few facts about its nature, and a way to read it."""

from abc import abstractmethod
from collections.abc import Iterator
from enum import Enum, auto
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Field

from stillhere.tasks.settings.section import Section


class Bearing(Enum):
    """What a change to a setting means for the rows that a source has stored.

    A field declares it as in ``Annotated[str, Bearing.NONE]``. All but NONE have the files read
    again. Rows that were *misread* are replaced if all that gave them can be read again, and
    otherwise the run stops.
    """

    # It says where the rows are, or only the core tables use it. The default for a path.
    NONE = auto()
    # The next read, or `Source.reinterpret`, puts the stored rows right. For those that an older
    # release stored with too little for that, it is as WHERE_USED.
    MENDED = auto()
    # The same, for the field that gives accounts their student's id, or courses their code.
    ACCOUNT_IDS = auto()
    COURSE_CODES = auto()
    # Rows were misread if the source told `Intake.use` that they needed the setting or its key.
    WHERE_USED = auto()
    # Rows were misread if it had a value. With none, the reader recognised them or asked for one.
    ONCE_SET = auto()
    # Rows were misread. The default.
    FIXED = auto()


class Source(Section):
    """A subclass's fields are the keys of its [sources.NAME] table."""

    # It says who is enrolled in the courses of the other sources.
    registrar: ClassVar[bool] = False
    # It holds advisers' contacts, which the outreach step reads once the students are known.
    has_contacts: ClassVar[bool] = False
    # It says who has graduated.
    has_awards: ClassVar[bool] = False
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
    # Its ids mean nothing beside those that another kind stored under the same name.
    has_own_ids: ClassVar[bool] = False
    # It is a whole archive, so a new read replaces the last where others add to it.
    whole: ClassVar[bool] = False
    # New code reads its files in place of the stored rows, if all of them are still there. That
    # suits a source whose rows do not depend on the nights on which they were read.
    replaced_on_upgrade: ClassVar[bool] = False

    kind: Annotated[str, Bearing.MENDED] = Field(description="The kind of source.")

    @property
    def uses(self) -> dict[str, Bearing]:
        """The attributes of the whole `Settings` that it reads."""
        return {
            "timezone": Bearing.MENDED if self.needs_timezone else Bearing.FIXED,
            "has_registrar": Bearing.MENDED,
            "student_id_field": Bearing.ACCOUNT_IDS,
            "matching.course_field": Bearing.COURSE_CODES,
            "audit.attributes": Bearing.MENDED,
        }

    @property
    def has_moodle_ids(self) -> bool:
        """Whether it names users by Moodle's ids, which another source's accounts can translate."""
        return False

    @property
    def value_names(self) -> list[str]:
        """The names that it stages in student_values, each of which becomes a topic of features."""
        return []

    @property
    def known_grades(self) -> list[str]:
        """The grades that have a meaning, as it keeps them in the records' as_read."""
        return []

    @abstractmethod
    def read(self, intake: Any) -> None:
        """Add whatever is new to an `ingest.intake.Intake`. Its tables are in sql/schema/staged."""

    def reinterpret(self, intake: Any) -> None:
        """Bring the stored rows in line with new settings or code, before new rows join them."""

    def own_settings(self) -> Iterator[tuple[str, Bearing, Any]]:
        """Each key with its bearing, and its value unless that is the default."""
        for key, value in self:
            field = type(self).model_fields[key]
            is_place = isinstance(value, Path) or key in ("path", "url_env")
            usual = Bearing.NONE if is_place else Bearing.FIXED
            bearing = next((each for each in field.metadata if isinstance(each, Bearing)), usual)
            yield key, bearing, None if value == field.default else value
