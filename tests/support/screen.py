"""Great Expectations takes a tenth of a second over a table of two rows, so a test's ingest asks
it only about rows that break a rule. Whole nights ask it about all."""

from importlib import import_module
from math import inf

import polars as pl

from stillhere.tasks.base import suites

_ask = suites.broken
_PASSES = {
    "ExpectColumnValuesToNotBeNull": lambda cell, rule: cell.is_not_null(),
    "ExpectColumnValuesToBeInSet": lambda cell, rule: cell.is_in(rule.value_set),
    "ExpectColumnValuesToBeBetween": lambda cell, rule: cell.is_between(
        -inf if rule.min_value is None else rule.min_value,
        inf if rule.max_value is None else rule.max_value,
    ),
}


def broken(suite, rows):
    rules = import_module(f"stillhere.expectations.{suite}").EXPECTATIONS
    passes = (_PASSES[type(rule).__name__](pl.col(rule.column), rule) for rule in rules)
    if rows.select(pl.all_horizontal(passes).all()).item():
        return {rule: [] for rule in suites.rules(suite)}
    return _ask(suite, rows)
