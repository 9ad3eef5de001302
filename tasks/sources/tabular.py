"""Tables in files, as people and programs save them: CSV, xlsx or Parquet.

No error raised here quotes a file's content, since any row may hold a name.
"""

import glob
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from operator import or_
from pathlib import Path

import duckdb
import polars as pl
import polars.selectors as cs
from duckdb import ConstantExpression, FunctionExpression, SQLExpression

from stillhere.tasks.base.errors import DataError, SettingsError
from stillhere.tasks.base.limits import MAX_CELL_CHARACTERS, MAX_FILE_BYTES, MAX_FILES, MAX_ROWS
from stillhere.tasks.sources.delimited import HEAD, encoding_of, layout, read_delimited
from stillhere.tasks.sources.header import Columns
from stillhere.tasks.sources.workbook import read_workbook

SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".xlsx")
# From this size, DuckDB's speed is worth its strictness about how a file is laid out.
STREAMED_BYTES = 32_000_000
# Characters of no width, which come along when text is pasted.
_INVISIBLE = "[\u200b\u200e\u200f\u2060\ufeff]"


def find_table(folder: Path, *names: str) -> Path | None:
    """The folder's file for the first of the names that has one, in any letter case."""
    if not folder.is_dir():
        raise DataError(f"There is no folder {folder}; correct the source's path.")
    tables = _tables_in(folder)
    for name in names:
        found = [path for path in tables if path.stem.casefold() == name.casefold()]
        if len(found) > 1:
            raise DataError(f"{folder} has both {found[0].name} and {found[1].name}; remove one.")
        if found:
            return found[0]
    return None


def find_files(pattern: Path) -> list[Path]:
    """The files that a path names: itself, a folder's tables, or the matches of a glob."""
    if pattern.is_file():
        return [pattern]
    if pattern.is_dir():
        files = _tables_in(pattern)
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
    columns = Columns(path.name, required, optional, spellings or {})
    with reading(path):
        if path.stat().st_size > MAX_FILE_BYTES:
            raise DataError(f"{path.name} has over {MAX_FILE_BYTES:,} bytes; split it up.")
        readers = {".parquet": _read_parquet, ".xlsx": read_workbook}
        table = readers.get(path.suffix.lower(), read_delimited)(path, columns)
    absent = [name for name in [*columns.names, "problem"] if name not in table.columns]
    table = table.with_columns(pl.lit(None, pl.String).alias(name) for name in absent).select(
        pl.col(columns.names).str.replace_all(_INVISIBLE, "").str.strip_chars().replace("", None),
        pl.col("row").cast(pl.Int64),
        "problem",
    )
    if keep_ragged:
        return table
    for row, problem in table.select("row", "problem").drop_nulls().head(1).rows():
        raise DataError(f"{path.name}, row {row}: {problem}; mend it, or export the file again.")
    return table.drop("problem")


def scan_table(
    connection: duckdb.DuckDBPyConnection,
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    numbered: bool = True,
) -> duckdb.DuckDBPyRelation:
    """Like `read_table`, but streamed, for a file of any size. Parquet keeps its types.

    The file is read when the relation is used, so use it within `reading(path)`. Numbering the
    rows keeps DuckDB to one thread: a table with ids of its own does better without.
    """
    columns = Columns(path.name, required, optional, {})
    with reading(path):
        if path.suffix.lower() == ".parquet":
            whole = connection.read_parquet(glob.escape(str(path)), hive_partitioning=False)
            places, above = columns.check(columns.header([whole.columns])), 0
        elif head := _streamable_head(path):
            separator, header = layout(head, columns)
            places, above = columns.check(header), header.row
            whole = _scan_delimited(connection, path, separator, above, len(header.cells))
        else:
            table = read_table(path, required, optional)
            return connection.from_arrow((table if numbered else table.drop("row")).to_arrow())
    wanted = [_cell(whole, places.get(name)).alias(name) for name in columns.names]
    if numbered:
        wanted.append((SQLExpression("row_number() OVER ()") + above).alias("row"))
    filled = (SQLExpression(f"#{place + 1}").isnotnull() for place in range(len(columns.names)))
    return whole.select(*wanted).filter(reduce(or_, filled))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Restate a failure to read a file. The libraries' own messages quote the row at fault."""
    try:
        yield
    except FileNotFoundError:
        raise DataError(f"There is no file at {path}; put it there or correct the path.") from None
    except (PermissionError, IsADirectoryError) as error:
        raise DataError(f"{path} cannot be read ({error.strerror}); check it.") from None
    except (duckdb.InvalidInputException, pl.exceptions.PolarsError, UnicodeError) as error:
        line = re.search(r"CSV Error on Line: (\d+)", str(error))
        fault = (
            f", row {line[1]}: the row has the wrong number of cells, an open quote or text that "
            "is not UTF-8"
            if line
            else " is damaged or cut off, or mixes kinds of line ending"
        )
        raise DataError(f"{path.name}{fault}; export the file again.") from None


def _base(pattern: Path) -> Path:
    # The folders that exist are taken literally, as their names may hold brackets.
    whole = pattern.absolute()
    return next(folder for folder in (whole, *whole.parents) if folder.is_dir())


def _is_data(path: Path) -> bool:
    # Office programs and macOS leave lock files and shadows beside the real one.
    return path.is_file() and not path.name.startswith((".", "~$"))


def _tables_in(folder: Path) -> list[Path]:
    with reading(folder):
        return sorted(p for p in folder.iterdir() if _is_data(p) and p.suffix.lower() in SUFFIXES)


def _read_parquet(path: Path, columns: Columns) -> pl.DataFrame:
    table = pl.scan_parquet(path, glob=False)
    names = table.collect_schema().names()
    places = columns.check(columns.header([names]))
    if table.select(pl.len()).collect().item() > MAX_ROWS:
        raise DataError(f"{path.name} has over {MAX_ROWS:,} rows; split it into several files.")
    return (
        table.select(**{name: pl.nth(place) for name, place in places.items()})
        # pandas stores whole numbers as floats once one of them is missing.
        .with_columns(cs.float().fill_nan(None).cast(pl.String).str.strip_suffix(".0"))
        .cast(pl.String)
        .with_row_index("row", offset=1)
        .collect()
    )


def _streamable_head(path: Path) -> str | None:
    """The first lines of a large file that DuckDB can stream: UTF-8 with one line ending."""
    if path.suffix.lower() == ".xlsx" or path.stat().st_size < STREAMED_BYTES:
        return None
    with path.open("rb") as file:
        head = file.read(HEAD)
        file.seek(max(path.stat().st_size - HEAD, 0))
        tail = file.read()
    # The cut falls at a line's end, and after an even number of bytes for UTF-16's sake.
    end = max(head.rfind(b"\n"), head.rfind(b"\r"), 0)
    head = head[: end + end % 2]
    plain = len(set(re.findall(b"\r\n|\r|\n", head.rstrip() + tail.lstrip()))) == 1
    return head.decode() if plain and encoding_of(head) == "utf-8" else None


def _scan_delimited(
    connection: duckdb.DuckDBPyConnection, path: Path, separator: str, above: int, width: int
) -> duckdb.DuckDBPyRelation:
    return connection.read_csv(
        glob.escape(str(path)),
        auto_detect=False,
        header=False,
        skiprows=above,
        sep=separator,
        quotechar='"',
        escapechar='"',
        columns={f"cell{place}": "VARCHAR" for place in range(width)},
        max_line_size=MAX_CELL_CHARACTERS,
        hive_partitioning=False,
    )


def _cell(table: duckdb.DuckDBPyRelation, place: int | None) -> duckdb.Expression:
    if place is None:
        return ConstantExpression(None).cast("VARCHAR")
    cell = SQLExpression(f"#{place + 1}")
    if table.types[place] != "VARCHAR":
        return cell
    return FunctionExpression("nullif", FunctionExpression("trim", cell), ConstantExpression(""))
