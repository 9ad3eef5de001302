"""What the translation asks of a Moodle site, wherever its tables are."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import duckdb


@dataclass(frozen=True)
class Table:
    """What is read of a table. Its name has no prefix."""

    name: str
    required: list[str]
    optional: list[str]

    @property
    def columns(self) -> list[str]:
        return [*self.required, *self.optional]


LOG = Table(
    "logstore_standard_log",
    required=["userid", "courseid", "timecreated"],
    optional=[
        *("id", "eventname", "objectid", "contextlevel", "contextinstanceid", "relateduserid"),
        *("anonymous", "origin", "realuserid", "dailyfrequency"),
    ],
)
# The tables without which there is nothing to score.
ESSENTIAL = (LOG.name, "user")
# Columns of the MDL_PROJ extracts that Moodle itself does not have.
EXTRACT_ONLY = {LOG.name: "dailyfrequency", "user": "userid"}

# Takes one part of a table: its files' names for messages, and its rows. These have the table's
# columns, typed or as text, with `row` and any `problem` in splitting it into cells.
# Only a part of the log can be of several files. Its rows then have a column `file`.
Reader = Callable[[list[str], duckdb.DuckDBPyRelation], None]


class Site(Protocol):
    prefix: str
    # The columns of newer Moodles that it is known to have and not give, each with its table.
    withheld: set[tuple[str, str]]

    def has(self, name: str) -> bool: ...

    def changed(self, name: str) -> bool:
        """Whether the table may differ from the last good read."""

    def read(self, table: Table, reader: Reader) -> set[str]:
        """Hand over the table's parts, and say which columns it lacks.

        Of a table that only grows, the new rows are enough.
        """
