"""Tables in files, as people and programs save them: CSV, xlsx or Parquet.

No error raised here quotes a file's content, since any row may hold a name.
"""

import glob
import gzip
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import duckdb
import polars as pl
import polars.selectors as cs
from duckdb import (
    CaseExpression,
    CoalesceOperator,
    ColumnExpression,
    FunctionExpression,
    SQLExpression,
)
from duckdb import ConstantExpression as Constant

from stillhere import sql
from stillhere.tasks.base.errors import DataError, SettingsError
from stillhere.tasks.base.findings import Finding, name_some
from stillhere.tasks.base.limits import MAX_FILES, MAX_ROWS
from stillhere.tasks.base.scratch import scratch_folder
from stillhere.tasks.sources.delimited import read_delimited
from stillhere.tasks.sources.header import Cells, Columns
from stillhere.tasks.sources.unpacking import Room
from stillhere.tasks.sources.workbook import read_workbook
from stillhere.tasks.warehouse.connections import OFFLINE

SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".xlsx")
OTHER_TABLES = (".xls", ".xlsm", ".xlsb", ".ods", ".numbers", ".zip")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
BATCH_ROWS = 1_000_000
# From this size, a row is known by its id and not its line, so that every core can share the work.
LARGE_BYTES = 32_000_000
RAGGED = "the row does not have the header's number of cells"
# Characters of no width, which come along when text is pasted.
_INVISIBLE = "[\u200b\u200e\u200f\u2060\ufeff]"
# DuckDB gives these with a Parquet file's rows, unless the file has columns of the same names.
_POSITION = ("file_index", "file_row_number")
# Trimming takes four times as long as seeing that a cell is ASCII with no space at either end.
_TRIMMED = """CASE
    WHEN {cell} >= '!' AND NOT ends_with({cell}, ' ') AND strlen({cell}) = length({cell})
    THEN {cell} ELSE nullif(trim({cell}), '') END"""
_OF_ANY_LENGTH = ("varchar", "blob", "list", "map", "struct")


def tables_in(folder: Path, suffixes: tuple[str, ...] = SUFFIXES) -> list[Path]:
    """A folder's files of the formats that can be read, gzipped or not."""
    with reading(folder):
        return sorted(
            path for path in filter(_is_data, folder.iterdir()) if has_suffix(path, suffixes)
        )


def has_suffix(path: Path, suffixes: tuple[str, ...]) -> bool:
    return path.name.lower().removesuffix(".gz").endswith(suffixes)


def table_name(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).stem


def find_files(pattern: Path, suffixes: tuple[str, ...] = SUFFIXES) -> list[Path]:
    """The files that a path names: itself, a folder's tables, or the matches of a glob."""
    if pattern.is_file():
        return [pattern]
    if pattern.is_dir():
        files = tables_in(pattern, suffixes)
    elif any("**" in part and part != "**" for part in pattern.parts):
        raise SettingsError(
            f"In the path {pattern}, ** must stand alone between slashes; write *.csv for one "
            "folder, or **/*.csv to take in its subfolders."
        )
    else:
        files = sorted(filter(_is_data, _base(pattern).glob(short_name(pattern, pattern))))
    if not files:
        raise DataError(f"There is no file at {pattern}; put it there or correct the path.")
    if len(files) > MAX_FILES:
        raise DataError(f"{pattern} matches over {MAX_FILES:,} files; move the old ones away.")
    return files


def passed_over(pattern: Path, files: Sequence[Path]) -> list[Finding]:
    """A warning for the tables of a folder that are not among the `files` that are read from it."""
    others = tables_in(pattern, OTHER_TABLES) if pattern.is_dir() else []
    # One that was unpacked or saved again beside itself has been read.
    names = {table_name(file) for file in files}
    unread = name_some(path.name for path in others if table_name(path) not in names)
    message = f"These files are not read: {unread}. Save each as CSV or xlsx, or move it away."
    return [Finding("files_not_read", "warning", message)] if unread else []


def short_name(path: Path, pattern: Path) -> str:
    """A file's name, with those of its folders that a wildcard matched."""
    return path.absolute().relative_to(_base(pattern)).as_posix()


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    spellings: Mapping[str, Sequence[str]] | None = None,
    keep_ragged: bool = False,
) -> pl.DataFrame:
    """The named columns as trimmed text, and `row` as a spreadsheet would number it.

    Empty cells and absent optional columns are null. A row with the wrong number of cells is an
    error, unless `keep_ragged` asks for a column `problem` in which to mark it.
    """
    table = read_columns(path, Columns(path.name, required, optional, spellings or {}))
    if keep_ragged:
        return table
    refuse_ragged(path, table.select("row", "problem").drop_nulls().head(1).rows())
    return table.drop("problem")


def refuse_ragged(path: Path, problems: Iterable[tuple[int, str]]) -> None:
    for row, problem in problems:
        raise DataError(f"{path.name}, row {row}: {problem}; mend it, or export the file again.")


def read_columns(path: Path, columns: Columns) -> pl.DataFrame:
    """A whole file's wanted columns as trimmed text, with `row` and `problem`."""
    with (
        duckdb.connect(config=OFFLINE) as connection,
        scan_table(connection, path, columns, is_read_whole=True) as rows,
    ):
        table = rows.limit(MAX_ROWS + 1).pl()
    if table.height > MAX_ROWS:
        raise DataError(f"{path.name} has over {MAX_ROWS:,} rows; split it into several files.")
    return _as_text(table)


def read_batches(path: Path, columns: Columns) -> Iterator[pl.DataFrame]:
    """Like `read_columns`, in one batch or more, for a file of any size."""
    with (
        duckdb.connect(config=OFFLINE) as connection,
        scan_table(connection, path, columns) as rows,
    ):
        batches = rows.to_arrow_reader(BATCH_ROWS)
        yield _as_text(pl.DataFrame(next(batches, batches.schema.empty_table())))
        yield from (_as_text(pl.DataFrame(batch)) for batch in batches)


def filled_cells(table: pl.DataFrame) -> pl.Expr:
    """The columns that hold any text. A file lacks most of those that are looked for."""
    places = [place for place, column in enumerate(table) if column.count()]
    return (cs.by_index(places) - cs.by_name("row", "problem", require_all=False)).as_expr()


def _as_text(table: pl.DataFrame) -> pl.DataFrame:
    table = table.with_columns(
        # pandas stores whole numbers as floats once one of them is missing.
        cs.float().fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    ).with_columns(pl.exclude("row", "problem").cast(pl.String))
    text = filled_cells(table).str.replace_all(_INVISIBLE, "")
    return table.with_columns(text.str.strip_chars().replace("", None))


@contextmanager
def scan_table(
    connection: duckdb.DuckDBPyConnection,
    path: Path,
    columns: Columns,
    numbered_by: str | None = None,
    lacking: set[str] | None = None,
    *,
    is_read_whole: bool = False,
) -> Iterator[duckdb.DuckDBPyRelation]:
    """Like `read_columns`, but streamed, for a file of any size.

    Parquet keeps its types. Counting a CSV file's rows keeps DuckDB to one thread, which
    `numbered_by` avoids by naming a column of ids to stand as `row`. The optional columns that the
    file does not have are added to `lacking`.
    """
    with reading(path), scratch_folder() as scratch:
        room = Room.of(path, is_read_whole=is_read_whole)
        path = _unzipped(path, Path(scratch), room) if path.suffix.lower() == ".zip" else path
        if path.suffix.lower() == ".parquet":
            rows = _parquet(connection, [path])
            cells = _typed_cells(rows, columns, has_positions=_has_positions(rows))
            _check_parquet(connection, [path], cells, columns, room)
        elif path.suffix.lower() == ".xlsx":
            cells = read_workbook(connection, path, columns, room)
        else:
            cells = read_delimited(connection, path, columns, Path(scratch), room)
        if lacking is not None:
            lacking.update(set(columns.names) - set(cells.header.places))
        yield _wanted(cells, columns, numbered_by)


def parquet_layout(connection: duckdb.DuckDBPyConnection, path: Path) -> str | None:
    """What files must have in common for `scan_together`. None if this one must be read alone."""
    if path.suffix.lower() != ".parquet":
        return None
    with reading(path):
        rows = _parquet(connection, [path])
    return repr((rows.columns, rows.types)) if _has_positions(rows) else None


def scan_together(
    connection: duckdb.DuckDBPyConnection, files: Mapping[str, Path], columns: Columns
) -> duckdb.DuckDBPyRelation:
    """What `scan_table` gives, for Parquet files of one layout, with each one's name as `file`."""
    cells = _typed_cells(_parquet(connection, files.values()), columns, has_positions=True)
    place = ColumnExpression("file_index").cast("BIGINT") + 1
    name = FunctionExpression("list_extract", Constant(list(files)), place)
    room = Room(
        f"{columns.file} or a later file", sum(path.stat().st_size for path in files.values())
    )
    _check_parquet(connection, files.values(), cells, columns, room)
    return _wanted(cells, columns, None, name.alias("file"))


def _check_parquet(
    connection: duckdb.DuckDBPyConnection,
    paths: Iterable[Path],
    cells: Cells,
    columns: Columns,
    room: Room,
) -> None:
    """A text that many rows share is stored once, so the sizes that a file states are too low."""
    files = [glob.escape(str(path)) for path in paths]
    [(stated,)] = connection.execute(sql.read("sources/parquet_size"), {"files": files}).fetchall()
    room.check(stated)
    texts = [
        SQLExpression(f"sum(strlen(#{place + 1}::VARCHAR))")
        for place in columns.places(cells.header).values()
        if place is not None and cells.rows.types[place].id in _OF_ANY_LENGTH
    ]
    if texts:
        room.check(sum(filter(None, cells.rows.aggregate(texts).fetchall()[0])))


def _parquet(
    connection: duckdb.DuckDBPyConnection, paths: Iterable[Path]
) -> duckdb.DuckDBPyRelation:
    names = [glob.escape(str(path)) for path in paths]
    return connection.read_parquet(names, hive_partitioning=False)


def _has_positions(parquet: duckdb.DuckDBPyRelation) -> bool:
    return not any(name.lower() in _POSITION for name in parquet.columns)


def wanted_of(
    rows: duckdb.DuckDBPyRelation, columns: Columns, numbered_by: str | None
) -> duckdb.DuckDBPyRelation:
    """What `scan_table` gives, from rows that have been read in some other way."""
    return _wanted(_typed_cells(rows, columns), columns, numbered_by)


def _typed_cells(
    rows: duckdb.DuckDBPyRelation, columns: Columns, *, has_positions: bool = False
) -> Cells:
    """A struct's fields are columns of their own, named like key.id."""
    titles, values = [], []
    for place, (name, kind) in enumerate(zip(rows.columns, rows.types, strict=True), 1):
        cell = SQLExpression(f"#{place}")
        fields = [field for field, _ in kind.children] if kind.id == "struct" else []
        titles += [f"{name}.{field}" for field in fields] or [name]
        values += [FunctionExpression("struct_extract", cell, Constant(f)) for f in fields] or [
            cell
        ]
    header = columns.header([titles])
    columns.check(header)
    if has_positions:
        values = [value.alias(f"cell{place}") for place, value in enumerate(values)]
        values += map(ColumnExpression, _POSITION)
    return Cells(replace(header, row=0), rows.select(*values), has_positions=has_positions)


def _unzipped(path: Path, folder: Path, room: Room) -> Path:
    with zipfile.ZipFile(path) as archive:
        tables = [name for name in archive.namelist() if not Path(name).name.startswith(".")]
        tables = [name for name in tables if has_suffix(Path(name), SUFFIXES)]
        if len(tables) != 1 or archive.getinfo(tables[0]).flag_bits & 1:
            raise DataError(f"{path.name} must hold one table, with no password; unzip it.")
        room.check(archive.getinfo(tables[0]).file_size)
        return Path(archive.extract(tables[0], folder / "unzipped"))


def _wanted(
    cells: Cells, columns: Columns, numbered_by: str | None, *more: duckdb.Expression
) -> duckdb.DuckDBPyRelation:
    """The wanted columns with `row` and `problem`, less the rows in which they are all empty."""
    places = columns.places(cells.header)
    number = SQLExpression("row_number() OVER ()") + cells.header.row
    if cells.has_positions:
        number = ColumnExpression("file_row_number") + 1
    if (ids := places.get(numbered_by or "")) is not None and not cells.ragged:
        number = SQLExpression(f"TRY_CAST(#{ids + 1} AS BIGINT)")
    values = (_cell(cells.rows, place).alias(name) for name, place in places.items())
    is_ragged = number.isin(*map(Constant, cells.ragged)) if cells.ragged else cells.is_ragged
    problem = CaseExpression(Constant(False) if is_ragged is None else is_ragged, Constant(RAGGED))
    rows = cells.rows.select(*values, number.alias("row"), *more, problem.alias("problem"))
    # DuckDB works each cell out again for the filter, so it must stop at the first that is filled.
    tested = [
        *(SQLExpression(f"#{n + 1}") for n in range(len(places))),
        ColumnExpression("problem"),
    ]
    filled = (CaseExpression(cell.isnotnull(), Constant(True)) for cell in tested)
    return rows.filter(CoalesceOperator(*filled))


def _cell(table: duckdb.DuckDBPyRelation, place: int | None) -> duckdb.Expression:
    if place is None:
        return Constant(None).cast("VARCHAR")
    cell = SQLExpression(f"#{place + 1}")
    if table.types[place] != "VARCHAR":
        return cell
    return SQLExpression(_TRIMMED.format(cell=f"#{place + 1}"))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Restate a failure to read a file. The libraries' own messages quote the row at fault."""
    damaged = DataError(f"{path.name} is damaged or cut off; export it again.")
    try:
        yield
    except FileNotFoundError:
        raise DataError(f"There is nothing at {path}; put it there or correct the path.") from None
    except (PermissionError, IsADirectoryError, NotADirectoryError) as error:
        raise DataError(f"{path} cannot be read ({error.strerror}); check it.") from None
    except (
        duckdb.InvalidInputException,
        gzip.BadGzipFile,
        EOFError,
        zlib.error,
        zipfile.BadZipFile,
        UnicodeError,
    ):
        raise damaged from None
    except duckdb.IOException as error:
        # Any other is a fault of the disk, and no fault of the file.
        if "GZIP" in str(error):
            raise damaged from None
        raise
    except duckdb.Error as error:
        # The parser of a Parquet file's page headers gives its errors no class.
        if type(error) is duckdb.Error and path.suffix.lower() == ".parquet":
            raise damaged from None
        raise


def _base(pattern: Path) -> Path:
    # The folders that exist are taken literally, as their names may hold brackets.
    whole = pattern.absolute()
    return next(folder for folder in (whole, *whole.parents) if folder.is_dir())


def _is_data(path: Path) -> bool:
    # Office programs and macOS leave lock files and shadows beside the real one.
    return path.is_file() and not path.name.startswith((".", "~$"))
