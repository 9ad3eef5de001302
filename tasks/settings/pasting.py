"""The lines that answer questions, written to fit the settings file as it stands.

TOML takes no header or key twice, and adds nothing to a table in braces. So a header that the file
has is only named, each answer is a dotted key, and a line that cannot stand is given anew, whole.
"""

import re
import textwrap
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from stillhere.tasks.base.questions import Question, toml_key, toml_value

Keys = tuple[str, ...]


def leaves(table: dict[str, Any], above: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """Each value that is not a table with keys of its own, and the keys that lead to it."""
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from leaves(value, (*above, key))
        else:
            yield (*above, key), value


def dotted(keys: Keys) -> str:
    return ".".join(map(toml_key, keys))


def to_paste(questions: Iterable[Question], settings_text: str) -> str:
    """Table by table, with each question as a comment above its lines."""
    file = _File(settings_text)
    # For each header, the text of each line with the comments above it.
    places = defaultdict[Keys, dict[Keys, tuple[list[str], str]]](dict)
    for question in questions:
        table = _header(f"[{question.table}]") or ()
        comments = [question.text]
        for keys, value in leaves(tomllib.loads("\n".join(question.lines)), table):
            if _get(file.values, keys) == value:
                continue
            header = file.header_for(keys, table)
            replaced = file.line_in_the_way(header, keys)
            _put(file.values, keys, value)
            start = replaced or keys
            line = f"{dotted(start[len(header) :])} = {toml_value(_get(file.values, start))}"
            if replaced:
                comments.append(f"In place of your line for {dotted(start[len(header) :])}:")
            earlier, _ = places[header].get(start, ([], ""))
            places[header][start], comments = ([*earlier[:-1], *comments], line), []
    blocks = []
    for header in sorted(places, key=lambda header: header not in file.headers):
        block = [f"# Under [{dotted(header)}]:" if header else "# At the top of the file:"]
        if header not in file.headers:
            block = ["# At the end of the file:", f"[{dotted(header)}]"]
        for comments, line in places[header].values():
            block += [*(row for comment in comments for row in _as_comment(comment)), line]
        blocks.append("\n".join(block))
    return "\n\n".join(blocks)


class _File:
    """The parser itself says what may be added where."""

    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.values = tomllib.loads(text)
        # With the number of lines up to and including each.
        self.headers: dict[Keys, int] = {(): 0} | {
            keys: number for number, line in enumerate(self.lines, 1) if (keys := _header(line))
        }

    def header_for(self, keys: Keys, table: Keys) -> Keys:
        """The nearest header that the file has, or else the table's own if it may be added."""
        nearest = max((each for each in self.headers if each == keys[: len(each)]), key=len)
        is_new = len(nearest) < len(table) and self._takes(f"[{dotted(table)}]", len(self.lines))
        return table if is_new else nearest

    def line_in_the_way(self, header: Keys, keys: Keys) -> Keys | None:
        """The key of a line that has set this value, or a table around it, once and for all."""
        for end in range(len(header) + 1, len(keys) + 1) if header in self.headers else ():
            if not self._takes(f'{dotted(keys[len(header) : end])}."" = 0', self.headers[header]):
                return keys[:end]
        return None

    def _takes(self, line: str, place: int) -> bool:
        return _parsed("\n".join([*self.lines[:place], line, *self.lines[place:]])) is not None


def _parsed(text: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return None


def _header(line: str) -> Keys | None:
    table = _parsed(line.strip()) if line.lstrip().startswith("[") else None
    return next(leaves(table))[0] if table else None


def _get(table: Any, keys: Keys) -> Any:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table


def _put(table: dict[str, Any], keys: Keys, value: Any) -> None:
    for key in keys[:-1]:
        table = table.setdefault(key, {})
    table[keys[-1]] = value


def _as_comment(text: str) -> list[str]:
    # A comment may hold no control character, and a file's name or a code could.
    plain = re.sub(r"[\x00-\x1f\x7f]", " ", text)
    return [f"# {line}" for line in textwrap.wrap(plain, 98, break_on_hyphens=False)]
