"""The source moodle-db: Moodle's own database, read in place."""

from contextlib import closing
from typing import TYPE_CHECKING, Annotated, ClassVar

from pydantic import Field

from stillhere.tasks.settings.source import Bearing, Source
from stillhere.tasks.sources.moodle.translation import ID_REMEDY, USES, translate

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake


class MoodleDbSource(Source):
    platform: ClassVar[str] = "Moodle"
    id_remedy: ClassVar[str] = ID_REMEDY
    priority: ClassVar[int] = 10
    needs_timezone: ClassVar[bool] = True

    url_env: Annotated[str, Bearing.NONE] = Field(
        pattern=r"^\w+$",
        description="The environment variable that holds the postgresql:// or mysql:// URL.",
    )
    prefix: Annotated[str, Bearing.NONE] = Field(
        "mdl_", pattern=r"^\w*$", description="The prefix of Moodle's table names: $CFG->prefix."
    )
    overlap_rows: Annotated[int, Bearing.NONE] = Field(
        100_000,
        ge=0,
        description="How many of the log's latest ids are read again each night, to catch rows "
        "that Moodle committed late.",
    )

    @property
    def uses(self) -> dict[str, Bearing]:
        return USES

    def read(self, intake: "Intake") -> None:
        # Importing SQLAlchemy takes a moment, which a site with only files is spared.
        from stillhere.tasks.sources.moodle.database import PAGE_SECONDS, Database
        from stillhere.tasks.sources.queries.database import Server

        with closing(Server(self.url_env, intake.settings.root, PAGE_SECONDS)) as server:
            translate(intake, Database(intake, server, self.prefix, self.overlap_rows))
