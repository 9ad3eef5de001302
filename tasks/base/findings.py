"""What the checks found. Each finding becomes a row of data_quality."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

Status = Literal["passed", "info", "warning", "accepted", "held", "failed"]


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
