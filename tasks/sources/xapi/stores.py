"""What learning record stores put around their statements."""

from collections.abc import Iterator
from typing import Any

from pydantic_core import from_json

_WRAPPERS = (
    # The specification's page of statements.
    "statements",
    # Learning Locker's documents, and the pages of its connection API.
    *("statement", "edges", "node"),
    # Ralph's documents in Elasticsearch or MongoDB, a search's answer, and its rows in ClickHouse.
    *("_source", "hits", "event"),
)
_DEEPEST = 6


def unwrapped(value: Any, depth: int = 0) -> Iterator[Any]:
    """The statements in a JSON value. One that the store has voided says so in `voided`."""
    if depth > _DEEPEST:
        yield None
    elif isinstance(value, list):
        for each in value:
            yield from unwrapped(each, depth + 1)
    elif not isinstance(value, dict) or "actor" in value:
        yield value
    else:
        inner = next((value[key] for key in _WRAPPERS if key in value), None)
        if isinstance(inner, str):
            inner = _parsed(inner)
        if isinstance(inner, dict) and value.get("voided") is True:
            inner = inner | {"voided": True}
        yield from unwrapped(inner, depth + 1)


def _parsed(text: str) -> Any:
    try:
        return from_json(text)
    except ValueError:
        return None
