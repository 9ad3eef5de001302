"""The warehouse's format version, and the numbered steps that bring an older file up to date.

A step is a folder under sql/migrations with one file per table. In a file that creates a table
or a view, the opening comment and each column's trailing comment are stored as its descriptions.
"""

import re
import shutil
from pathlib import Path

import duckdb

from stillhere import sql
from stillhere.tasks.base.errors import StillhereError

STEPS = sql.FOLDER / "migrations"

_CREATED = re.compile(r"^CREATE (?:OR REPLACE )?(TABLE|VIEW) ([\w.]+)", re.MULTILINE)
_DESCRIBED_COLUMN = re.compile(r'^    "?(\w+)"?[ ,].*?-- (.+)$', re.MULTILINE)


def latest_version() -> int:
    return max(int(step.name) for step in STEPS.iterdir() if step.name.isdigit())


def stored_version(connection: duckdb.DuckDBPyConnection) -> int:
    try:
        return connection.execute("SELECT max(version) FROM schema_version").fetchall()[0][0]
    except duckdb.CatalogException:
        return 0


def migrate(
    connection: duckdb.DuckDBPyConnection, path: Path | None, *, read_only: bool = False
) -> None:
    """Apply each missing step in its own transaction, after copying the file to backups/."""
    stored, latest = stored_version(connection), latest_version()
    if stored > latest:
        raise StillhereError(
            f"{path} was written by a newer stillhere (format {stored}; this one reads up to "
            f"{latest}). Upgrade stillhere, or restore a backup made by this version."
        )
    if stored < latest and read_only:
        raise StillhereError(f"{path} has an older format. `stillhere run` will upgrade it.")
    for version in range(stored + 1, latest + 1):
        if path and version > 1:
            _back_up(connection, path, version - 1)
        connection.begin()
        # A view comes after the tables that it reads.
        files = (STEPS / f"{version:04d}").glob("*.sql")
        for file in sorted(files, key=lambda file: (".view." in file.name, file.name)):
            _apply(connection, file.read_text(encoding="utf-8"))
        connection.execute("INSERT INTO schema_version VALUES (?)", [version])
        connection.commit()


def _back_up(connection: duckdb.DuckDBPyConnection, path: Path, version: int) -> None:
    backup = path.parent.parent / "backups" / f"format-{version}.duckdb"
    backup.parent.mkdir(exist_ok=True)
    connection.execute("CHECKPOINT")
    partial = backup.with_suffix(".partial")
    shutil.copy(path, partial)
    partial.replace(backup)


def _apply(connection: duckdb.DuckDBPyConnection, text: str) -> None:
    connection.execute(text)
    created = _CREATED.search(text)
    if not created:
        return
    kind, name = created.groups()
    opening = text[: created.start()].replace("-- ", "").split()
    comments = [f"COMMENT ON {kind} {name} IS {_literal(' '.join(opening))}"]
    columns = connection.table(name).columns if kind == "TABLE" else connection.view(name).columns
    comments += [
        f'COMMENT ON COLUMN {name}."{column}" IS {_literal(description)}'
        for column, description in _DESCRIBED_COLUMN.findall(text)
        if column in columns
    ]
    connection.execute(";".join(comments))


def _literal(text: str) -> str:
    # COMMENT ON takes no bound parameter.
    return str(duckdb.ConstantExpression(text))
