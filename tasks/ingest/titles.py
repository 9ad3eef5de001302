"""The titles of courses and of work, which are the only typed text that may be kept."""

from datetime import date

import polars as pl
from duckdb import DuckDBPyRelation
from polars import col

from stillhere.tasks.warehouse import Warehouse, ledger, results, state

MAX_LENGTH = 120
_KEY = ["lms_course_id", "course_id", "assessment_id"]
_OPTIONAL = dict.fromkeys([*_KEY, "lms_user_id", "problem"], pl.String) | {"for_a_few": pl.Boolean}
_SCHEMA = _OPTIONAL | {"title": pl.String}


def of(rows: pl.DataFrame | DuckDBPyRelation) -> pl.DataFrame:
    """One row per course or piece that these rows name. A null title is one that must not be kept.

    Work that is `for_a_few` students may be named after them.
    """
    given = [name for name in _SCHEMA if name in rows.columns]
    frame = rows.select(*given)
    frame = frame if isinstance(frame, pl.DataFrame) else frame.pl()
    frame = frame.cast({name: _SCHEMA[name] for name in given})
    text = col("title").str.replace_all(r"[\s\p{Cc}]+", " ").str.strip_chars()
    # Sentences set a title between these quotation marks, by which it is found to be removed.
    text = text.str.replace_all("[“”]", '"')
    is_personal = col("for_a_few").fill_null(value=False) | text.str.contains(r"\S@\S+\.\S")
    cut = pl.when(text.str.len_chars() > MAX_LENGTH).then(text.str.head(MAX_LENGTH - 1) + "…")
    return (
        pl.concat([pl.DataFrame(schema=_SCHEMA), frame], how="diagonal")
        .filter(col("problem").is_null(), col("lms_user_id").is_null())
        .filter(pl.any_horizontal(col("lms_course_id", "course_id").is_not_null()))
        .unique([*_KEY, "title", "for_a_few"], keep="last", maintain_order=True)
        .filter(is_personal | (text != ""))
        .select(*_KEY, title=pl.when(~is_personal).then(cut.otherwise(text)))
    )


def store(db: Warehouse, source: str, stated: list[pl.DataFrame], as_of: date) -> None:
    """Of several titles for one thing, the one read last stands."""
    if stated:
        latest = pl.concat(stated).unique(_KEY, keep="last", maintain_order=True)
        db.execute("history/titles", source=source, stated=latest, as_of=as_of)


def remove(db: Warehouse) -> None:
    """Publishing goes by the count of removals, so that it sends the old dates again."""
    if db.has_rows("history.titles"):
        db.execute("history/drop_titles")
        db.execute("history/untitle")
        ledger.outdate(db, results.REPORT_DETAILS)
        state.remember(db, "titles_removed", state.recall(db, "titles_removed", 0) + 1)
