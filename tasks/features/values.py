"""Features of a value from a site's own table, from sql/features/student_values.sql."""

import polars as pl
from polars import col

from stillhere.tasks.features.definition import (
    Feature,
    Topic,
    class_median,
    class_share,
    percent,
    standing,
)

PREFIX = "value:"


def topic(name: str) -> Topic:
    value, label = col(PREFIX + name).struct.field("value"), name.capitalize()
    listed, usual = class_share(value.is_not_null()), class_median(value)
    features = (
        Feature(PREFIX + name, label, standing(value), 0),
        # Many tables, such as one of overdue fees, list only those to whom they apply.
        Feature(
            f"{PREFIX}{name}:listed",
            f"{label}: has a value",
            pl.when(listed > 0).then(value.is_not_null()),
            0,
        ),
    )
    stated = pl.format("{}: {}", pl.lit(label), _plain(value))
    reason = (
        pl.when(listed < 0.5)
        .then(pl.format("{}; {} of the class has none", stated, percent(1 - listed)))
        .when(_plain(value) != _plain(usual))
        .then(pl.format("{}; the class median is {}", stated, _plain(usual)))
    )
    return Topic(label, features, reason)


def _plain(number: pl.Expr) -> pl.Expr:
    return number.round(2).cast(pl.String).str.strip_suffix(".0")
