"""What all parts of the settings share."""

import difflib
import os
from datetime import date
from functools import cache
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationInfo,
    model_validator,
)

# A line added at the end of the file falls into whichever table came last.
TOP_LEVEL = ("timezone", "results_lag_days")


def _from_config_folder(path: Path, info: ValidationInfo) -> Path:
    return (info.context or {}).get("root", Path()) / os.path.expanduser(path)  # noqa: PTH111  Path's own can raise.


def _day(value: Any) -> date:
    # Pydantic alone would read the number 20220217 as seconds since 1970.
    try:
        return date.fromisoformat(str(value).strip())
    except ValueError:
        raise ValueError(f"{value} is not a date; write it like 2022-02-17") from None


@cache
def zone_names() -> dict[str, str]:
    """Each time zone's name, by its small letters. Listing them walks some thousand files."""
    return {zone.lower(): zone for zone in available_timezones()}


def _zone(name: str) -> str:
    if name.strip().lower() not in zone_names():
        raise ValueError(f"{name} is not a time zone; write one like Pacific/Auckland")
    return zone_names()[name.strip().lower()]


ConfigPath = Annotated[Path, AfterValidator(_from_config_folder)]
Day = Annotated[date, BeforeValidator(_day)]
Zone = Annotated[str, AfterValidator(_zone)]


def suggestion(word: str, known: list[str], most: int = 30) -> str:
    """The end of a sentence about an unknown word: the nearest known one, or else a list."""
    spellings = {name.lower(): name for name in known}
    if nearest := difflib.get_close_matches(word.lower(), spellings, n=1):
        return f"did you mean {spellings[nearest[0]]}?"
    return f"use one of {', '.join(known[:most])}{' and so on' if len(known) > most else ''}."


def refuse_unknown_keys(table: Any, known: list[str]) -> Any:
    for key in table if isinstance(table, dict) else ():
        if key in TOP_LEVEL and key not in known:
            raise ValueError(f"{key} belongs at the top of the file, above any [table]; move it")
        if key not in known:
            raise ValueError(f"{key} is not a setting; {suggestion(key, known)}")
    return table


class Section(BaseModel):
    """A table of the settings file."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any) -> Any:
        return refuse_unknown_keys(
            table, [field.alias or name for name, field in cls.model_fields.items()]
        )
