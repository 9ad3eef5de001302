"""The source moodle-db: Moodle's own database, read in place."""

from contextlib import closing
from typing import TYPE_CHECKING, ClassVar

from pydantic import Field

from stillhere.tasks.settings.source import Source
from stillhere.tasks.sources.moodle.database import Database
from stillhere.tasks.sources.moodle.server import Server
from stillhere.tasks.sources.moodle.translation import translate

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake


class MoodleDbSource(Source):
    priority: ClassVar[int] = 10
    needs_timezone: ClassVar[bool] = True

    url_env: str = Field(
        pattern=r"^\w+$",
        description="The environment variable that holds the postgresql:// or mysql:// URL.",
    )
    prefix: str = Field(
        "mdl_", pattern=r"^\w*$", description="What the tables' names start with: $CFG->prefix."
    )
    overlap_rows: int = Field(
        100_000,
        ge=0,
        description="How many ids below the highest one seen are read again, to catch rows that "
        "were written late.",
    )

    def read(self, intake: "Intake") -> None:
        with closing(Server(self.url_env)) as server:
            translate(intake, Database(intake, server, self.prefix, self.overlap_rows))
