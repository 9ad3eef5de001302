"""Naming a piece of work in a sentence. sql/history/untitle.sql takes the name out again."""

import polars as pl

from stillhere.tasks.warehouse import Warehouse


def with_title(db: Warehouse, rows: pl.DataFrame, piece: str, day: str = "as_of") -> pl.DataFrame:
    """Add PIECE_title: what the piece of work in the column `piece` was called on the `day`."""
    key = {"course_id": "course_id", "assessment_id": piece, "day": day}
    wanted = rows.select(**key).drop_nulls().unique()
    titles = db.query("features/titles", wanted=wanted).rename(key | {"title": f"{piece}_title"})
    return rows.join(titles, list(key.values()), how="left", maintain_order="left")


def named(piece: str, *, is_latest: pl.Expr | bool = False) -> pl.Expr:
    """The title in brackets, or nothing if there is none."""
    title = pl.coalesce(f"^{piece}_title$", pl.lit(None, pl.String))
    lead = pl.when(is_latest).then(pl.lit("latest: ")).otherwise(pl.lit(""))
    return pl.format(" ({}“{}”)", lead, title).fill_null("")


MISSED = named("missed_piece", is_latest=pl.col("work_missed") > 1)
