"""What must hold of the results before readers get them.

DuckDB sums each table up, a day at a time, so that millions of rows never pass through pandas. A
row here is one such summary: of a table's key, or of one of its probabilities.
"""

from great_expectations.expectations import ExpectColumnValuesToBeBetween

ROUNDING = 1e-9

EXPECTATIONS = [
    ExpectColumnValuesToBeBetween(
        column="repeats", max_value=0, description="has the same value in two rows"
    ),
    ExpectColumnValuesToBeBetween(column="lowest", min_value=-ROUNDING, description="is below 0"),
    ExpectColumnValuesToBeBetween(
        column="highest", max_value=1 + ROUNDING, description="is above 1, or not a number"
    ),
]
