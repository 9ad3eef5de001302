"""Up to three statements of what lowers a student's p_return most."""

import numpy as np
import polars as pl
from polars import col

from stillhere.tasks.models.arrays import Array
from stillhere.tasks.scoring.returns import features
from stillhere.tasks.scoring.returns.features import Basis
from stillhere.tasks.scoring.returns.learning import Lesson

_MOST = 3
# In log-odds beside the average student: about a point and a half, where 85% return.
_LEAST_EFFECT = 0.12


def reasons(
    rows: pl.DataFrame, lesson: Lesson, basis: Basis, *others: tuple[Array, pl.Series]
) -> pl.Series:
    """`others` are further effects, each with its sentences."""
    model, found = lesson.additive, list(others)
    for topic in features.topics_of(basis):
        if topic.name not in model.curves:
            continue
        parts = features.inputs_of(rows, topic, lesson.seasons).items()
        effect = np.sum([model.part(name, each.values) for name, each in parts], axis=0)
        told = rows.with_columns(typical=model.curves[topic.name].median)
        found.append((effect, told.with_columns(reason=topic.reason)["reason"]))
    programmes = features.grouping(rows, "programme", 0).effects(model.effects)
    in_programme = pl.format("More than usual leave their programme, {}", "programme")
    found.append((programmes, rows.select(in_programme).to_series()))

    row = pl.int_range(len(rows), eager=True)
    every = pl.concat(
        pl.DataFrame({"row": row, "effect": effect.round(6), "text": text})
        for effect, text in found
    )
    strongest = (
        every.filter(col("effect") <= -_LEAST_EFFECT, col("text").is_not_null())
        .sort("row", "effect", "text")
        .group_by("row", maintain_order=True)
        .agg(col("text").unique(maintain_order=True).head(_MOST))
    )
    lists = row.to_frame("row").join(strongest, "row", how="left", maintain_order="left")
    return lists["text"].fill_null([])
