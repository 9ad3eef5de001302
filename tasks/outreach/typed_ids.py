"""Ids as people type them into the caseload and contacts files, matched to the warehouse's."""

from typing import TypeVar

import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.ingest.ids import hash_ids
from stillhere.tasks.settings import Settings

ROWS_NAMED = 5
Ids = TypeVar("Ids", pl.Series, pl.Expr)


def recognise(ctx: Context, rows: pl.DataFrame) -> pl.DataFrame:
    """Respell the id columns as the warehouse has them, and add whether all in a row are `known`.

    An id that matches nothing becomes null, so that neither a name typed by mistake nor a
    forgotten student is ever stored. With hashing on, both the id and its hash are understood.
    A student's former id becomes their current one.
    """
    ids = ctx.db.query("outreach/known_ids")
    rows = rows.with_columns(known=True)
    for column in {"student_id", "course_id"}.intersection(rows.columns):
        stored = ids[column][0]
        # The outreach CSV guards an id like =1+1 with an apostrophe, and may be handed back.
        typed = rows[column].str.strip_prefix("'")
        if column == "student_id":
            found = as_stored(ctx.settings, typed, stored)
            found = found.replace(dict(ctx.db.query("outreach/current_ids").rows()))
        else:
            found = _spelling(typed, stored)
        rows = rows.with_columns(
            found.alias(column), known=pl.col("known") & (typed.is_null() | found.is_not_null())
        )
    return rows


def as_stored(settings: Settings, typed: pl.Series, stored: pl.Series) -> pl.Series:
    """For each student id as typed, the one of `stored` that it means, or else null."""
    return _spelling(typed, stored).fill_null(_spelling(hash_ids(settings, typed), stored))


def name_rows(rows: pl.Series) -> str:
    places = ", ".join(map(str, rows.head(ROWS_NAMED)))
    more = f" and {len(rows) - ROWS_NAMED:,} more" if len(rows) > ROWS_NAMED else ""
    return f"{'row' if len(rows) == 1 else 'rows'} {places}{more}"


def loose(ids: Ids) -> Ids:
    """An id apart from its letter case and the leading zeros that spreadsheets drop."""
    return ids.str.to_lowercase().str.replace(r"^0+(\d+)$", "$1")


def _spelling(typed: pl.Series, stored: pl.Series) -> pl.Series:
    """An exact match, or else the only one that differs in letter case or leading zeros."""
    distinct = stored.filter(loose(stored).is_unique())
    exact = typed.replace_strict(stored, stored, default=None, return_dtype=pl.String)
    return exact.fill_null(
        loose(typed).replace_strict(loose(distinct), distinct, default=None, return_dtype=pl.String)
    )
