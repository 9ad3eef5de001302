"""[terms.NAME] and [courses.ID]: when teaching happens."""

from datetime import date
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from stillhere.tasks.settings.section import Day, Section

MAX_COURSE_DAYS = 1_100
MAX_ROLLING_DAYS = 3_700
# The end of a course with rolling starts, as in is_rolling() in sql/warehouse/session.sql.
# It comes before 9999-12-31, which ends a period that is still open.
NO_END = date(9999, 1, 1)


class Calendar(Section):
    start: Day | None = Field(None, description="The first day, which is day 0.")
    end: Day | None = Field(None, description="The last day.")
    breaks: list[tuple[Day, Day]] | None = Field(
        None,
        description="Teaching breaks, each as its first and last day: [[2022-04-11, 2022-04-29]]. "
        "Silence in a break does not count against a student.",
    )
    rolling: bool | None = Field(
        None, description="Students start on days of their own, and there is no common end."
    )
    last_class: Day | None = Field(
        None,
        description="The last day with classes, if that is before the end. After it, silence "
        "from a signal such as attendance is no outage.",
    )

    optional: bool | None = Field(
        None, description="For a term: nobody has to return for it, as with a summer term."
    )

    @field_validator("breaks", mode="before")
    @classmethod
    def _pairs(cls, breaks: Any) -> Any:
        if isinstance(breaks, list) and all(isinstance(b, list) and len(b) == 2 for b in breaks):
            return breaks
        raise ValueError("write a list of pairs of days, like [[2022-04-11, 2022-04-29]]")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.rolling and self.end:
            raise ValueError("a course with rolling starts has no end; remove rolling or end")
        if self.start and self.end:
            if self.end < self.start:
                raise ValueError(f"end ({self.end}) is before start ({self.start}); correct one")
            if (self.end - self.start).days >= MAX_COURSE_DAYS:
                raise ValueError(f"it lasts over {MAX_COURSE_DAYS:,} days; check the years")
        for first, last in self.breaks or ():
            if last < first:
                raise ValueError(f"the break from {first} ends earlier, on {last}; swap the two")
            if (self.start and last < self.start) or (self.end and first > self.end):
                raise ValueError(f"the break from {first} is outside start and end; check its year")
        return self

    def over(self, other: "Calendar") -> "Calendar":
        """This calendar, with whatever it leaves unsaid taken from another."""
        stated = {key: value for key, value in self if value is not None}
        return other.model_copy(update=stated | ({"rolling": False} if self.end else {}))
