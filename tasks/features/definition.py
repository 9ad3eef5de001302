"""What a feature is made of, and the expressions that set a student against their class."""

from dataclasses import dataclass
from typing import Literal

import polars as pl

from stillhere.tasks.warehouse.digests import SNAPSHOT

_OFF_CENTRE = 2**0.5 - 1


@dataclass(frozen=True)
class Feature:
    """One input of the model, computed from the columns of `student_features`."""

    name: str
    label: str
    value: pl.Expr
    # Whether a higher value raises the risk (1), lowers it (-1) or may do either.
    sign: Literal[-1, 0, 1]


@dataclass(frozen=True)
class Topic:
    """Features that an adviser would call one thing, and what to say when they raise a risk.

    The reason is null wherever it would not be a true and fair thing to say of the student.
    """

    label: str
    features: tuple[Feature, ...]
    reason: pl.Expr
    # A topic whose features count this one's events too, so that it shares in what they add.
    part_of: "Topic | None" = None


def snapped(value: pl.Expr, decimals: int) -> pl.Expr:
    """Rounded, so that a processor's last digits can neither break a tie nor move a tree's split.

    Real values such as 1/32 fall exactly halfway between two steps, so the cut is off centre.
    """
    return (value.cast(pl.Float64) * 10**decimals + _OFF_CENTRE).floor() / 10**decimals


def standing(value: pl.Expr) -> pl.Expr:
    """The share of the class that is below the student, counting half of those level with them."""
    return (snapped(value, 6).rank().over(SNAPSHOT) - 0.5) / value.count().over(SNAPSHOT)


def class_median(value: pl.Expr) -> pl.Expr:
    """The lower median, so that the median of a count is a count."""
    return value.quantile(0.5, "lower").over(SNAPSHOT)


def class_share(condition: pl.Expr) -> pl.Expr:
    return condition.sum().over(SNAPSHOT) / pl.len().over(SNAPSHOT)


def whole(number: pl.Expr) -> pl.Expr:
    return number.round().cast(pl.Int64)


def percent(share: pl.Expr) -> pl.Expr:
    return pl.format("{}%", whole(100 * share))


def counted(number: pl.Expr, noun: str | pl.Expr) -> pl.Expr:
    """Such as "1 day" or "12 days"."""
    ending = pl.when(whole(number) == 1).then(pl.lit("")).otherwise(pl.lit("s"))
    word = pl.lit(noun) if isinstance(noun, str) else noun
    return pl.format("{} {}{}", whole(number), word, ending)
