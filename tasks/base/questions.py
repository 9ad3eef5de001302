"""What the data cannot settle, each with the lines of settings that would."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from stillhere.tasks.base.errors import DataError, SettingsError

# Stands for a value that only the user can give. The settings refuse it.
BLANK = "?"


@dataclass(frozen=True)
class Question:
    check_name: str
    # Whole sentences, which quote no more of a source's rows than its codes.
    text: str
    # The table of the settings, such as sources.records, and whole lines of TOML to put in it.
    # They need not repeat what it has.
    table: str
    lines: tuple[str, ...]
    source: str | None = None
    # Whether nothing can be loaded until it is answered.
    stops: bool = False
    rows: int | None = None
    course_id: str | None = None

    @property
    def message(self) -> str:
        return f"{self.text} Under [{self.table}], set {' and '.join(self.lines)}."


def toml_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else toml_value(name)


def toml_value(value: object) -> str:
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{toml_key(key)} = {toml_value(its)}" for key, its in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(toml_value, value))}]"
    if isinstance(value, date):
        return value.isoformat()
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")


def toml_line(key: str, value: object) -> str:
    """A line such as ``grades = { W = "withdrawn" }``."""
    return f"{key} = {toml_value(value)}"


def refuse(stops: Sequence[str], questions: Iterable[Question]) -> None:
    """Tell of all that is in the way at once."""
    if asked := [question.message for question in questions if question.stops]:
        hint = "`stillhere check` prints the lines to paste."
        raise SettingsError("\n".join([*stops, *asked, hint]))
    if stops:
        raise DataError("\n".join(stops))
