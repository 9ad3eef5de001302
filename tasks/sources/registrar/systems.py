"""The records systems that are known by name. Each is a kind of source."""

from typing import Literal

from pydantic import Field

from stillhere.tasks.sources import formats

Status = Literal["enrolled", "withdrawn", "dropped", "refunded", "waitlisted"]
Grade = Literal["pass", "fail", "withdrawn", "dropped", "refunded", "unknown"]


class System(formats.Format):
    """Codes are written in capitals."""

    columns: dict[str, list[str]] = Field(
        default={}, description="Each column's headers, which are tried before the usual ones."
    )
    misleading: list[str] = Field(
        default=[], description="Usual headers that mean something else in this system."
    )
    statuses: dict[Status, list[str]] = Field(default={}, description="The codes of each status.")
    needs_status: bool = Field(
        default=False, description="Whether only the status tells who has dropped or is waiting."
    )
    grades: dict[Grade, list[str]] = Field(default={}, description="The grades of each meaning.")
    points: dict[str, float] = Field(default={}, description="What each grade adds to an average.")
    pass_gpa: float | None = Field(default=None, description="The fewest points that pass.")
    whatever_the_mark: list[str] = Field(
        default=[], description="Grades with points that may stand beside any mark."
    )
    borrows: str | None = Field(
        default=None,
        description="The system whose headers it has, and whose grades its settings may name.",
    )

    @property
    def lender(self) -> "System":
        return SYSTEMS[self.borrows or self.name]

    @property
    def by_status(self) -> dict[str, str]:
        return {code: meaning for meaning, codes in self.statuses.items() for code in codes}

    @property
    def by_grade(self) -> dict[str, str]:
        return {code: meaning for meaning, codes in self.grades.items() for code in codes}


SYSTEMS = formats.load("registrars", System)
