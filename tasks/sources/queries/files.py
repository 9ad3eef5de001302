"""A site's own query over its exported files, in DuckDB's SQL."""

import re
from collections.abc import Mapping
from contextlib import ExitStack, chdir
from functools import reduce
from pathlib import Path

import duckdb
from duckdb import ConstantExpression, SQLExpression

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.settings import Settings
from stillhere.tasks.sources.header import Columns, fold, other_title
from stillhere.tasks.sources.queries.faults import culprit
from stillhere.tasks.sources.tabular import (
    SUFFIXES,
    find_files,
    refuse_ragged,
    scan_table,
    table_name,
    tables_in,
)
from stillhere.tasks.warehouse.connections import OFFLINE

_SUFFIXES = (*SUFFIXES, ".zip")


def tables_of(query: str, path: Path | None) -> dict[str, list[Path]]:
    """The files of each table that a query names. Each file or folder under `path` is a table."""
    names = {name.lower() for name in re.findall(r"\w+", query) + re.findall(r'"(.+?)"', query)}
    tables = _tables(path)
    return {name: tables[fold(name)] for name in sorted(names) if fold(name) in tables}


def save(
    query: str,
    path: Path | None,
    settings: Settings,
    result: Path,
    only: Mapping[str, list[Path]] | None = None,
) -> None:
    """Write a query's rows to a Parquet file. Its tables may be cut down to `only` some files."""
    config = OFFLINE | {
        "memory_limit": settings.warehouse.memory_limit,
        "temp_directory": str(result.with_name("spill")),
    }
    # A file that the query names itself is then looked for beside the settings.
    with duckdb.connect(config=config) as db, ExitStack() as opened, chdir(settings.root):
        db.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        # A table that no file has would otherwise be looked for among this function's variables.
        db.execute("SET python_enable_replacements = false")
        for name, files in (only or tables_of(query, path)).items():
            # A table with no file yet has the columns of its first.
            parts = [_whole_file(db, f, opened) for f in files or tables_of(query, path)[name][:1]]
            rows = reduce(_union, parts)
            (rows if files else rows.limit(0)).create_view(name)
        try:
            if [each.type for each in db.extract_statements(query)] != [
                duckdb.StatementType.SELECT
            ]:
                raise DataError("A query over files must be one SELECT statement.")
            # In a fixed order, the same rows make the same file, which then counts as unchanged.
            db.sql(query).order("ALL").write_parquet(str(result))
        except duckdb.Error as error:
            kind = type(error).__name__.removesuffix("Exception").lower()
            raise DataError(
                f"The query over {path or settings.root} failed with a {kind} error"
                f"{culprit(error, query)}; check its names, and that it casts text before it "
                "computes with it."
            ) from None


def _tables(path: Path | None) -> dict[str, list[Path]]:
    if path is None:
        return {}
    entries = sorted(path.iterdir()) if path.is_dir() else []
    folders = {fold(each.name): tables_in(each, _SUFFIXES) for each in entries if each.is_dir()}
    files = tables_in(path, _SUFFIXES) if folders else find_files(path, _SUFFIXES)
    tables = folders | {fold(table_name(file)): [file] for file in files}
    return {name: files for name, files in tables.items() if files}


def _whole_file(
    db: duckdb.DuckDBPyConnection, file: Path, opened: ExitStack
) -> duckdb.DuckDBPyRelation:
    """A file's columns under their own names, and its name as `filename`."""
    rows = opened.enter_context(scan_table(db, file, Columns(file.name, [], [], with_others=True)))
    ragged = rows.filter("problem IS NOT NULL").select("row, problem")
    refuse_ragged(file, ragged.limit(1).fetchall())
    cells = [
        SQLExpression(f"#{place}").alias(title)
        for place, name in enumerate(rows.columns, 1)
        if (title := other_title(name))
    ]
    return rows.select(*cells, ConstantExpression(file.name).alias("filename"))


def _union(one: duckdb.DuckDBPyRelation, other: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    """By name, since a platform adds columns to its exports over the years."""

    def filled(rows: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
        places = {name: place for place, name in enumerate(rows.columns, 1)}
        names = dict.fromkeys([*one.columns, *other.columns])
        return rows.select(
            *(SQLExpression(f"#{places[n]}" if n in places else "NULL").alias(n) for n in names)
        )

    return filled(one).union(filled(other))
