"""The SQL, one file per table, in folders by stage."""

from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent


@cache
def read(name: str) -> str:
    """The text of a query, such as ``features/cohort``."""
    return (FOLDER / f"{name}.sql").read_text(encoding="utf-8")
