"""[activity], [validation], [audit] and [warehouse]: what is loaded, and what counts."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from stillhere.tasks.settings import canvas_requests, moodle_events
from stillhere.tasks.settings.section import Section

PROTECTED = ("age", "gender", "ethnicity", "disability", "deprivation", "region")
_IDENTIFYING = re.compile(r"(sur|first|last|full|user)?name|e?mail|address|phone|dob")


def _a_group(attribute: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", attribute):
        raise ValueError(f"{attribute} is not a plain name; write it like first_in_family")
    if _IDENTIFYING.fullmatch(attribute.rpartition("_")[2]) or attribute == "date_of_birth":
        raise ValueError(f"{attribute} names a person, and the audit compares groups; remove it")
    return attribute


Attribute = Annotated[str, AfterValidator(_a_group)]


class ActivitySettings(Section):
    passive_events: list[str] = Field(
        [*moodle_events.PASSIVE, *canvas_requests.BACKGROUND],
        description="Events that are logged under a student's id while the student does nothing.",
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
        "disability, deprivation, region, or any other column of the registrar's.",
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
