"""Reading cells that many rows share."""

from collections.abc import Callable

import polars as pl


def each_once(cells: pl.DataFrame, read: Callable[[pl.DataFrame], pl.DataFrame]) -> pl.DataFrame:
    """What `read` gives for each row, though it is shown only the distinct ones."""
    distinct = cells.unique()
    places = cells.join(
        distinct.with_row_index("#"), cells.columns, nulls_equal=True, maintain_order="left"
    )
    return read(distinct)[places["#"]]
