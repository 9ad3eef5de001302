"""Keeping what a night published, when a later run gives its date other rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

import polars as pl
from polars import col

from stillhere.tasks.context import Context
from stillhere.tasks.warehouse import schema

DATES, REPLACED = "published.issued_dates", "published.replaced_rows"
# The scores and forecasts that people act on. The lists and messages never change.
OF_COURSES = (
    *("student_scores", "course_fits", "dropout_curves", "withdrawal_forecast"),
    *("withdrawal_summary", "course_health", "course_offerings", "assessment_health"),
)
OF_RETURNS = ("return_scores", "return_forecast")
_WHOSE = ["course_id", "student_id"]
_KEY = [*_WHOSE, "row_key"]


@contextmanager
def keeping(ctx: Context, as_of: date, tables: tuple[str, ...]) -> Iterator[None]:
    """Whichever of a night's rows the block changes in these tables, keep as they were."""
    before = {}
    if not ctx.db.of_date(DATES, as_of).remove(run_id=ctx.run_id).is_empty():
        before = {table: ctx.db.of_date(f"published.{table}", as_of) for table in tables}
    yield
    for table, rows in before.items():
        keep(ctx, as_of, table, rows)


def note(ctx: Context, as_of: date) -> None:
    ctx.db.execute("runs/note_issued", as_of=as_of, run_id=ctx.run_id)


def keep(ctx: Context, as_of: date, table: str, before: pl.DataFrame) -> None:
    """Store those of a date's earlier rows that a night issued, and that the table now lacks."""
    db = ctx.db
    key = next(each.key for each in schema.stored() if each.name == f"published.{table}")
    values = [name for name in before.columns if name not in (*key, "run_id")]
    now = db.of_date(f"published.{table}", as_of)
    old, new = (_keyed(rows, key, values) for rows in (before, now))
    changed = old.join(new, [*_KEY, "earlier"], how="anti", nulls_equal=True)
    # A course that was held has its first rows, and nobody has been added to it.
    added = new.join(old, _KEY, how="anti", nulls_equal=True).drop_nulls("student_id")
    added = added.join(old, "course_id", how="semi", nulls_equal=True).drop("earlier")
    rows = pl.concat([changed, added], how="diagonal")
    if not rows.is_empty():
        given = {"as_of": as_of, "table_name": table, "run_id": ctx.run_id}
        db.execute("runs/keep_replaced", changed=rows, **given)


def _keyed(rows: pl.DataFrame, key: tuple[str, ...], values: list[str]) -> pl.DataFrame:
    rest = [
        col(name).cast(pl.String).fill_null("") for name in key if name not in ("as_of", *_WHOSE)
    ]
    return rows.with_columns(
        *(pl.lit(None, pl.String).alias(name) for name in _WHOSE if name not in rows.columns),
        row_key=pl.concat_str(rest or pl.lit(""), separator="/"),
        earlier=pl.struct(values).struct.json_encode(),
    ).select(*_KEY, "earlier")
