"""What the data cannot settle, each with the lines of settings that would."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from stillhere.tasks.base.errors import SettingsError

# Stands for a value that only the user can give. The settings refuse it.
BLANK = "?"


@dataclass(frozen=True)
class Question:
    check_name: str
    # Whole sentences, which quote no more of a source's rows than its codes.
    text: str
    # The table of the settings, such as sources.records, and whole lines of TOML to put in it.
    table: str
    lines: tuple[str, ...]
    source: str | None = None
    # Whether nothing can be loaded until it is answered.
    stops: bool = False
    rows: int | None = None

    @property
    def message(self) -> str:
        return f"{self.text} Under [{self.table}], set {' and '.join(self.lines)}."


def toml_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else json.dumps(name, ensure_ascii=False)


def toml_line(key: str, values: Mapping[str, str]) -> str:
    """A line such as ``grades = { W = "withdrawn" }``."""
    pairs = (f"{toml_key(k)} = {json.dumps(v, ensure_ascii=False)}" for k, v in values.items())
    return f"{key} = {{ {', '.join(pairs)} }}" if values else f"{key} = {{}}"


def to_paste(questions: Iterable[Question]) -> str:
    """All their lines as TOML, table by table."""
    tables: dict[str, dict[str, None]] = {}
    for question in questions:
        tables.setdefault(question.table, {}).update(dict.fromkeys(question.lines))
    return "\n\n".join("\n".join([f"[{table}]", *lines]) for table, lines in tables.items())


def refuse_unanswered(questions: Iterable[Question]) -> None:
    if messages := [question.message for question in questions if question.stops]:
        raise SettingsError(" ".join(messages))
