"""What the checks found. Each finding becomes a row of data_quality."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Literal

Status = Literal["passed", "info", "warning", "accepted", "held", "failed"]
# The name of a finding that tells `check` how a source was understood. None is ever stored.
EXPLANATION = "understood"
_NAMED = 5


@dataclass(frozen=True)
class Finding:
    """The result of one check. Its message never quotes a value from a source's rows."""

    check_name: str
    status: Status
    message: str
    source: str | None = None
    course_id: str | None = None
    rows: int | None = None
    as_of: date | None = None


def name_some(names: Iterable[str]) -> str:
    """The first few names, and how many more there are."""
    every = sorted(set(names))
    more = len(every) - _NAMED
    return ", ".join(every[:_NAMED]) + (f" and {more:,} more" if more > 0 else "")
