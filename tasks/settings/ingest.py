"""[activity], [validation], [audit] and [warehouse]: what is loaded, and what counts."""

from typing import Literal

from pydantic import Field

from stillhere.tasks.settings import moodle_events
from stillhere.tasks.settings.section import Section

Attribute = Literal["age", "gender", "ethnicity", "disability", "deprivation", "region"]


class ActivitySettings(Section):
    passive_events: list[str] = Field(
        list(moodle_events.PASSIVE),
        description="Events that Moodle logs under a student's id while the student does nothing.",
    )


class ValidationSettings(Section):
    max_bad_share: float = Field(
        0.05,
        ge=0,
        le=1,
        description="The run fails if more than this share of the new rows in any one table of a "
        "source is bad. Below that, the bad rows go to quarantine and the run goes on.",
    )
    gap_wait_days: int = Field(
        2,
        ge=0,
        description="Days to wait for missing events after an outage ends. The source's courses "
        "are held meanwhile, and then scored with the empty days left out.",
    )
    max_extract_age_days: int | None = Field(
        None,
        ge=1,
        description="A course is held when the registrar's newest extract of it is older than "
        "this. By default it is 1.5 times the usual time between extracts, and at least 14.",
    )


class AuditSettings(Section):
    attributes: list[Attribute] = Field(
        [],
        description="Protected attributes to load for the fairness audit: age, gender, ethnicity, "
        "disability, deprivation, region.",
    )


class WarehouseSettings(Section):
    memory_limit: str = Field(
        "1500MB",
        pattern=r"^\d+(\.\d+)? ?[MG]i?B$",
        description="The most memory that DuckDB may use. Beyond it, DuckDB works on disk.",
    )
    wait_seconds: float = Field(
        0, ge=0, description="Seconds that a command waits for another one to finish writing."
    )
