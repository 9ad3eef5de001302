"""[activity], [validation], [audit] and [warehouse]: what is loaded, and what counts."""

from typing import Literal

from pydantic import Field

from stillhere.tasks.settings.section import Section

Attribute = Literal["age", "gender", "ethnicity", "disability", "deprivation", "region"]


class ActivitySettings(Section):
    passive_events: list[str] = Field(
        [
            "user_graded",
            "course_module_completion_updated",
            "notification_sent",
            "webservice_function_called",
        ],
        description="Events that Moodle logs under a student's id while the student does nothing.",
    )


class ValidationSettings(Section):
    max_bad_share: float = Field(
        0.05,
        ge=0,
        le=1,
        description="The run fails when more than this share of a source's new rows in any one "
        "table is bad. Below it, bad rows go to quarantine.",
    )
    gap_wait_days: int = Field(
        2,
        ge=0,
        description="How many days a source's courses stay held after a gap in its log, in case "
        "it fills. After that the gap stops their clock.",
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
        description="DuckDB's share of memory. Larger work spills to disk.",
    )
    wait_seconds: float = Field(
        0, ge=0, description="How long a command waits for another writer before it gives up."
    )
