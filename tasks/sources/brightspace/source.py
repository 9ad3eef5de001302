"""The settings, and the order in which the data sets are read."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from pydantic import Field

from stillhere.tasks.settings.section import ConfigPath
from stillhere.tasks.settings.source import Bearing, Source
from stillhere.tasks.sources.brightspace import cells, files
from stillhere.tasks.sources.brightspace.data_sets import STATES, VISITS
from stillhere.tasks.sources.brightspace.translation import Translation

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake


class BrightspaceSource(Source):
    priority: ClassVar[int] = 20
    needs_timezone: ClassVar[bool] = True
    has_own_ids: ClassVar[bool] = True
    platform: ClassVar[str] = "Brightspace"
    id_remedy: ClassVar[str] = (
        "The registrar's id is looked for in the column {source.user_field} of Brightspace's "
        "Users; if it is in another, set the source's user_field"
    )

    path: Annotated[ConfigPath, Bearing.NONE] = Field(
        description="The folder of the data sets, full and differential, zipped or not."
    )
    user_field: Annotated[Literal["OrgDefinedId", "UserName", "UserId"], Bearing.ACCOUNT_IDS] = (
        Field(default="OrgDefinedId", description="The column of Users that has the student's id.")
    )
    student_roles: Annotated[
        list[Annotated[str, Field(coerce_numbers_to_str=True, strict=False)]] | None,
        Bearing.WHERE_USED,
    ] = Field(
        default=None,
        min_length=1,
        description="The names or ids of students' roles, if they are not Student or Learner.",
    )

    @property
    def uses(self) -> dict[str, Bearing]:
        return {"timezone": Bearing.FIXED, "has_registrar": Bearing.MENDED}

    def read(self, intake: "Intake") -> None:
        found = files.find(intake, self.path)
        for name in VISITS:
            self._stage_visits(intake, name, found.get(name, {}))
        if intake.changed(*(path for name in STATES for path in found.get(name, {}).values())):
            with ExitStack() as stack:
                Translation(intake, stack, found, self.user_field).stage(self.student_roles)

    def _stage_visits(self, intake: "Intake", name: str, paths: dict[str, Path]) -> None:
        data_set = VISITS[name]
        for file, path in paths.items():
            if intake.changed(path):
                with cells.scan(intake, data_set, file, path, self.user_field) as rows:
                    visits = intake.db.relation(
                        "sources/brightspace/events", visits=rows, time=data_set.key.split()[-1]
                    )
                    intake.add("events", visits)
