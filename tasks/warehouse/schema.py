"""Each table as it is today, read from its file under sql/schema.

A file's opening comment describes the table and ends with its key. The comment after each column
describes that column. Keys are not declared to DuckDB, whose indexes make large inserts slow.
"""

import hashlib
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import duckdb

from stillhere import sql

FOLDER = sql.FOLDER / "schema"

_HEAD = re.compile(
    r"(?P<opening>.+)^-- Key: (?P<key>[\w, ]+)\.\nCREATE (?P<kind>TABLE|VIEW) (?P<name>[\w.]+)",
    re.MULTILINE | re.DOTALL,
)
_DESCRIBED_COLUMN = re.compile(r'^    "?(\w+)"?[ ,].*?-- (.+)$', re.MULTILINE)


@dataclass(frozen=True)
class Definition:
    layer: str
    kind: str
    # With its schema, unless that is main.
    name: str
    description: str
    # No two rows agree in all of these columns, where NULL counts as a value.
    key: tuple[str, ...]
    columns: dict[str, str]
    statement: str

    def create(self, connection: duckdb.DuckDBPyConnection) -> None:
        connection.execute(self.statement)

    def describe(self, connection: duckdb.DuckDBPyConnection) -> None:
        comments = {
            f"{self.kind} {self.name}": f"{self.description} Key: {', '.join(self.key)}."
        } | {f'COLUMN {self.name}."{column}"': text for column, text in self.columns.items()}
        # COMMENT ON takes no bound parameter.
        connection.execute(
            ";".join(
                f"COMMENT ON {subject} IS {duckdb.ConstantExpression(text)}"
                for subject, text in comments.items()
            )
        )


@cache
def definitions() -> tuple[Definition, ...]:
    """Every table, and then every view."""
    found = [_parse(file) for file in sorted(FOLDER.glob("*/*.sql"))]
    return tuple(sorted(found, key=lambda definition: definition.kind == "VIEW"))


def in_layer(layer: str) -> list[Definition]:
    return [definition for definition in definitions() if definition.layer == layer]


def stored() -> list[Definition]:
    """What the warehouse holds. The staged tables live in a scratch file, for one run."""
    return [definition for definition in definitions() if definition.layer != "staged"]


def digest() -> str:
    return hashlib.sha256(repr(stored()).encode()).hexdigest()[:16]


def create(connection: duckdb.DuckDBPyConnection) -> None:
    connection.execute(sql.read("schema/schemas"))
    for definition in stored():
        definition.create(connection)
        definition.describe(connection)


def _parse(file: Path) -> Definition:
    text = file.read_text(encoding="utf-8")
    head = _HEAD.match(text)
    if not head:
        raise ValueError(f"{file} must open with a description, `-- Key: a, b.` and CREATE.")
    return Definition(
        layer=file.parent.name,
        kind=head["kind"],
        name=head["name"],
        description=" ".join(head["opening"].replace("-- ", "").split()),
        key=tuple(head["key"].split(", ")),
        columns=dict(_DESCRIBED_COLUMN.findall(text)),
        statement=text,
    )
