"""Running the suites in expectations/.

Great Expectations takes seconds to import, so it runs in a side process unless this one has it.
"""

import sys
from pkgutil import resolve_name
from typing import Any, NamedTuple

import polars as pl

from stillhere.tasks.base.processes import end_side_process, side_process

_PURPOSE = "Great Expectations"


class Rule(NamedTuple):
    expectation: str
    column: str
    description: str


def prepare() -> None:
    """Have the import begin, so that its 5 s pass while the sources are read."""
    if "great_expectations" not in sys.modules:
        side_process(_PURPOSE).begin("stillhere.expectations:suite_rules", "published")


def put_away() -> None:
    """Give its memory back. The next call starts it again."""
    end_side_process(_PURPOSE)


def rules(suite: str) -> list[Rule]:
    return [Rule(*rule) for rule in _call("suite_rules", suite)]


def broken(suite: str, rows: pl.DataFrame) -> dict[Rule, list[int]]:
    """Each rule, with the position of every row that breaks it."""
    found = _call("broken_rules", suite, rows.to_arrow())
    return {Rule(*rule): positions for rule, positions in found.items()}


def _call(function: str, *arguments: object) -> Any:
    name = f"stillhere.expectations:{function}"
    if "great_expectations" in sys.modules:
        return resolve_name(name)(*arguments)
    return side_process(_PURPOSE).call(name, *arguments)
