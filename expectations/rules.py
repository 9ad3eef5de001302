"""The expectations that several tables share."""

from datetime import UTC, datetime

from great_expectations.expectations import (
    Expectation,
    ExpectColumnValuesToBeBetween,
    ExpectColumnValuesToBeInSet,
    ExpectColumnValuesToNotBeNull,
)

# Wide enough for any real record, and narrow enough to catch a zero, or milliseconds.
EARLIEST, LATEST = (datetime(year, 1, 1, tzinfo=UTC).timestamp() for year in (1990, 2100))


def present(column: str, what: str) -> Expectation:
    return ExpectColumnValuesToNotBeNull(column=column, description=f"{what} is missing")


def between(column: str, low: float, high: float, what: str) -> Expectation:
    return ExpectColumnValuesToBeBetween(
        column=column,
        min_value=low,
        max_value=high,
        description=f"{what} is not between {low:,} and {high:,}",
    )


def one_of(column: str, values: list[str], what: str) -> Expectation:
    return ExpectColumnValuesToBeInSet(
        column=column, value_set=values, description=f"{what} is none of {', '.join(values)}"
    )


def plausible_time(column: str, what: str) -> Expectation:
    """For Unix seconds, which is also how the gate presents dates."""
    return ExpectColumnValuesToBeBetween(
        column=column,
        min_value=EARLIEST,
        max_value=LATEST,
        description=f"{what} is not between 1990 and 2100",
    )
