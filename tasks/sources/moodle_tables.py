"""The source moodle-tables: Moodle's tables, exported to a folder."""

from typing import TYPE_CHECKING, Annotated, ClassVar

from pydantic import Field

from stillhere.tasks.settings.section import ConfigPath
from stillhere.tasks.settings.source import Bearing, Source
from stillhere.tasks.sources.moodle.export import Export
from stillhere.tasks.sources.moodle.translation import ID_REMEDY, USES, translate

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake


class MoodleTablesSource(Source):
    platform: ClassVar[str] = "Moodle"
    id_remedy: ClassVar[str] = ID_REMEDY
    priority: ClassVar[int] = 20
    needs_timezone: ClassVar[bool] = True

    path: Annotated[ConfigPath, Bearing.NONE] = Field(
        description="A folder with a CSV or Parquet file, or a folder of them, for each table."
    )
    prefix: Annotated[str | None, Bearing.NONE] = Field(
        None,
        description="The prefix of the files' names, such as mdl_. By default it is taken from "
        "the log's file.",
    )
    course_id: Annotated[str | None, Bearing.COURSE_CODES] = Field(
        None, description="The course that the log belongs to, if it has no column courseid."
    )

    @property
    def uses(self) -> dict[str, Bearing]:
        return USES | {"timezone": Bearing.WHERE_USED}

    def read(self, intake: "Intake") -> None:
        translate(intake, Export(intake, self.path, self.prefix), self.course_id)
