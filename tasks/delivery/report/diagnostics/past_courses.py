"""The papers' exploratory figures, drawn for the finished courses."""

from collections.abc import Iterator

import polars as pl

from stillhere.tasks.delivery.report.charts import Axis, Chart, layer

_CLICKS_BY = {"grade_points": "grade points", "result": "result"}
_FAILURE_BY = {
    "clicks": ("Results by clicks", "Clicks, in tenths of the class from the fewest"),
    "age": ("Results by age", "Age"),
}


def results(groups: pl.DataFrame) -> Iterator[Chart]:
    for dimension, words in _CLICKS_BY.items():
        if not (rows := groups.filter(dimension=dimension)).is_empty():
            yield Chart(
                f"Clicks against {words}",
                "Clicks so far, by how the student went on to do.",
                Axis(words.capitalize(), "category"),
                Axis("Clicks", "count", start=0),
                [
                    layer("points", "Median", rows, x="group_name", y="clicks_median"),
                    layer(
                        "whiskers",
                        "Middle half",
                        rows,
                        x="group_name",
                        low="clicks_low",
                        high="clicks_high",
                    ),
                ],
            )
    for dimension, (title, label) in _FAILURE_BY.items():
        if not (rows := groups.filter(dimension=dimension)).is_empty():
            yield Chart(
                title,
                "The share of each group who failed or withdrew.",
                Axis(label, "category"),
                Axis("Did not pass", "percent", start=0),
                [layer("bars", "Did not pass", rows, x="group_name", y="fail_share")],
            )


def correlations(pairs: pl.DataFrame) -> Iterator[Chart]:
    if not pairs.is_empty():
        yield Chart(
            "Correlations",
            "Spearman's: 1 if two measures rise together, and −1 if one falls as the other rises.",
            Axis("", "category"),
            Axis("", "category"),
            [
                layer(
                    "cells",
                    "Correlation",
                    pairs,
                    x="first_label",
                    y="second_label",
                    value="correlation",
                )
            ],
            value=Axis("Correlation", start=-1, end=1),
        )
