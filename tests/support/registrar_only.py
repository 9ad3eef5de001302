"""A project with only a registrar's extracts and its awards."""

from datetime import date

from stillhere.tasks.scoring import returns
from support.project import rows

SOURCES = """
[sources.records]
kind = "registrar"
path = "records*.csv"

[sources.degrees]
kind = "awards"
path = "degrees*.csv"
"""
CALENDAR = """
[terms]
21A = { start = 2021-09-01, end = 2021-12-15 }
22B = { start = 2022-01-15, end = 2022-05-15 }
22U = { start = 2022-06-01, end = 2022-08-20, optional = true }
22A = { start = 2022-09-01, end = 2022-12-15 }
23B = { start = 2023-01-15, end = 2023-05-15 }
"""


def write(folder, name, *lines):
    (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")


def scored(ctx, day):
    with ctx.db.transaction():
        return returns.score(ctx, date.fromisoformat(str(day))).students


def outcomes(ctx, day):
    """As in {"a": "21A returned, 22B ?"}, after scoring a date."""
    scored(ctx, day)
    told = "string_agg(term || ' ' || coalesce(outcome, '?'), ', ' ORDER BY term_start)"
    return dict(rows(ctx, f"SELECT student_id, {told} FROM published.student_terms GROUP BY 1"))
