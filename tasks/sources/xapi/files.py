"""Statements in a file: one to a line, or in JSON documents of any length."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.limits import MAX_JSON_CHARACTERS
from stillhere.tasks.sources.delimited import decode
from stillhere.tasks.sources.tabular import reading
from stillhere.tasks.sources.xapi.stores import unwrapped

_OTHER_KEY = r'"\w+"\s*:\s*(?:"[^"]*"|[\w.]+)'
# What stands around the statements in an array, and in a store's page of them. Atomic groups
# stand in for possessive ones, which Python gets wrong before 3.11.5.
_OPENING = re.compile(rf'(?:\{{\s*(?>(?:{_OTHER_KEY}\s*,\s*)*)"statements"\s*:\s*)?\[')
_CLOSING = re.compile(rf"\](?:(?>(?:\s*,\s*{_OTHER_KEY})*)\s*\}})?")
_BETWEEN = re.compile(r"[\s,]+")


def statements(path: Path) -> Iterator[tuple[int, Any]]:
    """Each statement with its line, or else its place in the document. A broken line gives None."""
    with reading(path):
        blocks = decode(path)
        start = next(blocks, "")
        head = [line.strip() for line in start.split("\n")[:-1] if line.strip()][:2]
        is_lines = any(line.startswith("{") and line.endswith("}") for line in head)
        if is_lines and not start.lstrip().startswith("["):
            yield from _lines(path, chain([start], blocks))
        else:
            values = _Document(path, chain([start], blocks)).values()
            yield from enumerate(chain.from_iterable(map(unwrapped, values)), 1)


def _lines(path: Path, blocks: Iterator[str]) -> Iterator[tuple[int, Any]]:
    done, rest = 0, ""
    for block in chain(blocks, ["\n"]):
        whole, end, rest = (rest + block).rpartition("\n")
        for number, line in enumerate(whole.split("\n") if whole.strip() else (), done + 1):
            if line.strip():
                try:
                    yield from ((number, each) for each in unwrapped(from_json(line)))
                except ValueError:
                    yield number, None
        done += whole.count("\n") + len(end)
        if len(rest) > MAX_JSON_CHARACTERS:
            raise _too_long(path, done + 1)


class _Document:
    """Arrays and pages are stepped into, so that only a window of the text is in memory."""

    def __init__(self, path: Path, blocks: Iterator[str]) -> None:
        self._path, self._blocks = path, blocks
        self._text, self._at, self._lines_before = "", 0, 0

    def values(self) -> Iterator[Any]:
        decoder, is_inside = json.JSONDecoder(), False
        while self._has_more():
            if edge := (_CLOSING if is_inside else _OPENING).match(self._text, self._at):
                self._at, is_inside = edge.end(), not is_inside
                continue
            try:
                value, self._at = decoder.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or len(self._text) - error.pos < 10
                if is_cut and len(self._text) - self._at >= MAX_JSON_CHARACTERS:
                    raise _too_long(self._path, self._line(self._at)) from None
                raise self._invalid(error.pos) from None
            except (RecursionError, ValueError):
                raise self._invalid(self._at) from None
            yield value
        if is_inside:
            raise self._invalid(self._at)

    def _has_more(self) -> bool:
        """Move on to the next value, with enough text after it for the longest that is allowed."""
        while True:
            if between := _BETWEEN.match(self._text, self._at):
                self._at = between.end()
            if len(self._text) - self._at >= MAX_JSON_CHARACTERS or not self._read_on():
                return self._at < len(self._text)

    def _read_on(self) -> bool:
        parts, size = [], len(self._text) - self._at
        while size < 1.5 * MAX_JSON_CHARACTERS and (block := next(self._blocks, "")):
            parts.append(block)
            size += len(block)
        if parts:
            self._lines_before += self._text.count("\n", 0, self._at)
            self._text, self._at = "".join([self._text[self._at :], *parts]), 0
        return bool(parts)

    def _line(self, place: int) -> int:
        return self._lines_before + self._text.count("\n", 0, place) + 1

    def _invalid(self, place: int) -> DataError:
        line = self._line(place)
        return DataError(f"{self._path.name} is not valid JSON at line {line}; export it again.")


def _too_long(path: Path, line: int) -> DataError:
    return DataError(
        f"{path.name}, line {line}: a statement, or a page of them, has over "
        f"{MAX_JSON_CHARACTERS:,} characters; remove it, or export one statement to a line."
    )
