"""What a chart shows. The page carries this as JSON, and assets/charts.js draws it with Bokeh."""

from dataclasses import dataclass
from itertools import compress
from typing import Any, Literal

import polars as pl
import polars.selectors as cs

Columns = dict[str, list[Any]]
Scale = Literal["number", "count", "percent", "date", "category"]
# A band and whiskers span low to high. Cells are a heat map of value.
Mark = Literal["line", "step", "band", "bars", "points", "whiskers", "cells", "star"]
# Each tone has a colour, a dash and a marker of its own, so that none relies on colour alone.
Tone = Literal["main", "second", "third", "fourth", "fifth", "guide"]
TONES: list[Tone] = ["main", "second", "third", "fourth", "fifth"]


@dataclass(frozen=True)
class Axis:
    label: str
    scale: Scale = "number"
    start: float | None = None
    end: float | None = None


@dataclass(frozen=True)
class Layer:
    mark: Mark
    label: str
    columns: Columns
    tone: Tone


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    x: Axis
    y: Axis
    layers: list[Layer]
    value: Axis | None = None

    def drawing(self) -> dict[str, Any]:
        return {
            "x": vars(self.x),
            "y": vars(self.y),
            "value": self.value and vars(self.value),
            "layers": [vars(layer) for layer in self.layers if any(layer.columns.values())],
        }


def layer(
    mark: Mark, label: str, rows: pl.DataFrame | Columns, tone: Tone = "main", **names: str
) -> Layer:
    """A layer of the rows that have every named column, such as ``x="week", y="clicks"``.

    Columns must come from a frame that is already `plain`.
    """
    if isinstance(rows, pl.DataFrame):
        rows = plain(rows.select(set(names.values()))).to_dict(as_series=False)
    columns = {role: rows[name] for role, name in names.items()}
    complete = [None not in point for point in zip(*columns.values(), strict=True)]
    kept = {role: list(compress(values, complete)) for role, values in columns.items()}
    return Layer(mark, label, kept, tone)


def plain(rows: pl.DataFrame) -> pl.DataFrame:
    """Values as JSON can hold them, with no more digits than a chart can show."""
    figures = pl.when(cs.float().is_finite()).then(cs.float().round_sig_figs(4))
    return rows.with_columns(figures, cs.date().cast(pl.String))
