"""Statements in a file: one to a line, or a JSON document that holds them."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.limits import MAX_JSON_CHARACTERS
from stillhere.tasks.sources.delimited import decode
from stillhere.tasks.sources.tabular import reading


def statements(path: Path) -> Iterator[tuple[int, Any]]:
    """Each statement with its line, or else its place in the document. A broken line gives None."""
    with reading(path):
        blocks = decode(path)
        start = next(blocks, "")
        head = [line.strip() for line in start.split("\n") if line.strip()][:2]
        if (
            any(line.startswith("{") and line.endswith("}") for line in head)
            and start.lstrip()[0] != "["
        ):
            yield from _lines(chain([start], blocks))
        elif head:
            yield from enumerate(_unwrapped(_document(path, chain([start], blocks))), 1)


def _lines(blocks: Iterator[str]) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(_whole_lines(blocks), 1):
        if line.strip():
            try:
                yield from ((number, each) for each in _unwrapped(from_json(line)))
            except ValueError:
                yield number, None


def _whole_lines(blocks: Iterator[str]) -> Iterator[str]:
    """A store's page of statements can be one line that is longer than a block."""
    parts: list[str] = []
    for block in blocks:
        parts.append(block)
        if block.endswith("\n"):
            yield from "".join(parts)[:-1].split("\n")
            parts = []
    yield from "".join(parts).split("\n")


def _document(path: Path, blocks: Iterator[str]) -> Any:
    parts, size = [], 0
    for block in blocks:
        parts.append(block)
        if (size := size + len(block)) > MAX_JSON_CHARACTERS:
            raise DataError(
                f"{path.name} is one JSON document of over {MAX_JSON_CHARACTERS:,} characters; "
                "save it as JSON Lines, with one statement to a line."
            )
    try:
        return from_json("".join(parts))
    except ValueError as error:
        place = str(error).rpartition(" at ")[2]
        raise DataError(f"{path.name} is not valid JSON at {place}; export it again.") from None


def _unwrapped(value: Any) -> list[Any]:
    """A store answers with {"statements": […]}, and some wrap each as {"statement": …}."""
    found = value.get("statements", value) if isinstance(value, dict) else value
    each = found if isinstance(found, list) else [found]
    return [one.get("statement", one) if isinstance(one, dict) else None for one in each]
