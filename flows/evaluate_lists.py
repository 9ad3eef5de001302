"""Showing how the rules for the outreach list did on a past term."""

import polars as pl

from stillhere.flows.console import console, print_table

_HEADINGS = [
    "Rule",
    "Places filled",
    "Students listed",
    "To a failing student",
    "To someone silent for 28 days",
    "Reached in time",
    "Per 100 places",
]


def print_rules(rules: pl.DataFrame) -> None:
    """Print rows of outreach_rules."""
    weeks, capacity, as_of = rules.select("weeks", "capacity", "as_of").row(0)
    rows = rules.select(
        "rule",
        "places",
        "students",
        *(
            pl.format("{}%", (100 * pl.col(share)).round().cast(int)).alias(share)
            for share in ("failing_share", "silent_share")
        ),
        "in_time",
        pl.col("in_time_per_100").round().cast(int),
    )
    console.print()
    title = f"Whom to contact: {weeks} weekly lists of up to {capacity:,}, to {as_of}"
    print_table(_HEADINGS, rows.rows(), title)
    console.print(
        "A student is reached in time if they went on to fail the course, and were listed within "
        '14 days of being active in it. "In time" stands in for being helped, which only a trial '
        "can show."
    )
