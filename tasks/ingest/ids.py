"""Ids and codes: refusing those that are too long or may be personal, and hashing students'."""

import hmac
import os

import duckdb
import polars as pl
from duckdb import CaseExpression, ColumnExpression, ConstantExpression, FunctionExpression
from duckdb.sqltypes import DuckDBPyType

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.base.limits import MAX_STORED_CHARACTERS
from stillhere.tasks.settings import Settings

MAX_LENGTH = 100
PERSONAL = (
    "the id has a space or @, so it may be a name or an address; "
    "use another column, or set hash_key_env under [matching]"
)


def hash_key(settings: Settings) -> bytes | None:
    name = settings.matching.hash_key_env
    if name is None:
        return None
    if not os.environ.get(name):
        raise SettingsError(f"matching.hash_key_env names {name}, which is not set; export it.")
    return os.environ[name].encode()


def hash_ids(settings: Settings, ids: pl.Series) -> pl.Series:
    """Ids as they are stored: unchanged, or the first 128 bits of their HMAC-SHA256.

    Letter case and a number's leading zeros are dropped first, since a hash hides them for good.
    """
    key = hash_key(settings)
    if key is None:
        return ids
    plain = ids.cast(pl.String).str.to_lowercase().str.replace(r"^0+(\d+)$", "$1")
    hashes = {
        value: hmac.digest(key, value.encode(), "sha256")[:16].hex()
        for value in plain.drop_nulls().unique()
    }
    return plain.replace(hashes)


def refuse_personal(rows: pl.DataFrame, column: str) -> pl.DataFrame:
    """Blank each id that must not be stored, and give its row a problem."""
    value = pl.col(column).cast(pl.String)
    problem = (
        pl.when(value.str.contains(r"[\s@]"))
        .then(pl.lit(PERSONAL))
        .when(value.str.len_chars() > MAX_LENGTH)
        .then(pl.lit(f"the id is longer than {MAX_LENGTH} characters"))
    )
    earlier = pl.col("problem") if "problem" in rows.columns else pl.lit(None, pl.String)
    return rows.with_columns(
        pl.when(problem.is_null()).then(value).alias(column), problem=pl.coalesce(earlier, problem)
    )


def refuse_long(rows: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    """Blank each text that is too long to be stored, and give its row a problem."""
    cells = {name: ColumnExpression(name) for name in rows.columns}
    problems = [cells.pop("problem", ConstantExpression(None)).cast("VARCHAR")]
    for name, kind in zip(rows.columns, rows.types, strict=True):
        if kind.id in ("varchar", "struct") and name not in ("file", "problem"):
            texts = [FunctionExpression("length", each) for each in _texts(cells[name], kind)]
            is_long = (
                FunctionExpression("greatest", ConstantExpression(0), *texts)
                > MAX_STORED_CHARACTERS
            )
            what = name.removeprefix("lms_") if kind.id == "varchar" else "a cell"
            problem = f"{what} has over {MAX_STORED_CHARACTERS} characters"
            problems.append(CaseExpression(is_long, ConstantExpression(problem)))
            cells[name] = CaseExpression(~is_long, cells[name]).alias(name)
    return rows.select(*cells.values(), duckdb.CoalesceOperator(*problems).alias("problem"))


def _texts(cell: duckdb.Expression, kind: DuckDBPyType) -> list[duckdb.Expression]:
    if kind.id != "struct":
        return [cell]
    fields = (field for field, its_kind in kind.children if its_kind == "VARCHAR")
    return [FunctionExpression("struct_extract", cell, ConstantExpression(each)) for each in fields]
