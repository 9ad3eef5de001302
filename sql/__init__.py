"""The SQL, one file per table, in folders by stage.

A file that is given anything says so in the last line of its opening comment, with tables bare
and parameters after a dollar sign. A table's or column's name cannot be bound, so it is in braces,
and is quoted where it is put in::

    -- Takes: {layer}, rolls, members, $since.

Apart from those it reads only stored tables, and the macros of warehouse/session.sql and
sources/cells.sql, which every connection has. What it makes for itself, it drops.
"""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent

_TAKES = re.compile(r"^-- Takes: (.+)\.$", re.MULTILINE)


@cache
def read(name: str) -> str:
    """The text of a query, such as ``features/cohort``."""
    return (FOLDER / f"{name}.sql").read_text(encoding="utf-8")


@cache
def takes(name: str) -> dict[str, str]:
    """Each input of a query, by its name, as it is declared."""
    line = _TAKES.search(read(name))
    return {each.strip("${}"): each for each in line[1].split(", ")} if line else {}


def pick(name: str, offered: Mapping[str, Any]) -> dict[str, Any]:
    """What a query takes of these, for a caller that runs a list of queries."""
    return {key: offered[key] for key in takes(name) if key in offered}
