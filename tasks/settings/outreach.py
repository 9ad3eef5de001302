"""[outreach]: how many students are listed each week, for whom, and the optional trial."""

from typing import Literal

from pydantic import Field

from stillhere.tasks.settings.section import ConfigPath, Section

DEFAULT_CAPACITY = 50
# The caseload of the students who are in no other.
UNASSIGNED = "unassigned"
# The source of the contacts that were recorded through `stillhere web`.
WEB = "web"

REQUEST, LIFTING = "do not contact", "contact again"
# Each outcome as advisers are offered it, and as it is published.
OUTCOMES = {
    "reached": "reached",
    "no answer": "no answer",
    "referred": "referred",
    REQUEST: REQUEST,
    "may be contacted": LIFTING,
}


class OutreachSettings(Section):
    capacity: int | None = Field(
        None,
        ge=0,
        le=1_000_000,
        description=f"Students listed per week in all. Unset, it is {DEFAULT_CAPACITY}, or with a "
        "caseload file whatever the caseloads add up to.",
    )
    caseload: ConfigPath | None = Field(
        None,
        description="A file that divides the list among advisers, with the columns adviser, "
        "student_id, course_id and capacity. Each row needs a student or a course; the rest is "
        "optional.",
    )
    caseload_capacity: int = Field(
        20,
        ge=0,
        le=1_000_000,
        description="Students listed per week for a caseload that states no capacity, and for "
        "the students who are in none.",
    )
    min_risk: float = Field(
        0.4,
        ge=0,
        le=1,
        description="Students whose risk is below this are never listed, even if there is room.",
    )
    cooldown_days: int = Field(
        14,
        ge=0,
        le=365,
        description="The fewest days after a student is listed or reached before they are listed "
        "again. It does not apply after a call that got no answer.",
    )
    contacts: ConfigPath | None = Field(
        None,
        description="The folder in which advisers save their workbooks, or a file or a glob. It is "
        'short for [sources.contacts] with kind = "contacts".',
    )
    date_order: Literal["day-first", "month-first"] | None = Field(
        None,
        description="day-first or month-first, if the contacts file has only dates like "
        "03/04/2024.",
    )
    holdout_share: float = Field(
        0,
        ge=0,
        le=0.5,
        description="The share of students kept off the list at random, to measure whether being "
        "listed helps. 0 runs no trial.",
    )
    trial_name: str = Field(
        "first",
        min_length=1,
        description="The name of the trial. Changing it starts a new trial, with a new random "
        "hold-out.",
    )

    @property
    def places(self) -> int | None:
        """The most students on one list, or None where only the caseloads limit it."""
        if self.capacity is None and self.caseload is None:
            return DEFAULT_CAPACITY
        return self.capacity
