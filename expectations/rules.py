"""The expectations that several tables share."""

from datetime import UTC, datetime

from great_expectations.expectations import (
    Expectation,
    ExpectColumnValuesToBeBetween,
    ExpectColumnValuesToBeInSet,
    ExpectColumnValuesToNotBeNull,
)

# Wide enough for any real record, and narrow enough to catch a zero, or milliseconds.
FIRST_YEAR, LAST_YEAR = 1990, 2100
# A registrar's records go back further than any platform's.
RECORDS_BEGIN = 1971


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


def plausible_time(column: str, what: str, since: int = FIRST_YEAR) -> Expectation:
    """For Unix seconds, which is also how the gate presents dates."""
    earliest, latest = (datetime(year, 1, 1, tzinfo=UTC).timestamp() for year in (since, LAST_YEAR))
    return ExpectColumnValuesToBeBetween(
        column=column,
        min_value=earliest,
        max_value=latest,
        description=f"{what} is not between {since} and {LAST_YEAR}",
    )
