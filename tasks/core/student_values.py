"""Giving each enrolment the values that a site's own tables have for its student."""

import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context

_WANTED = {"source": pl.String, "name": pl.String}


def fill(ctx: Context, rolls: pl.DataFrame) -> None:
    wanted = [
        (source, name) for source, its in ctx.settings.sources.items() for name in its.value_names
    ]
    if not wanted and not ctx.db.has_rows("student_values"):
        return
    ctx.db.execute(
        "core/student_values", rolls=rolls, wanted=pl.DataFrame(wanted, _WANTED, orient="row")
    )
    found = ctx.db.connection.table("student_values").select("name").distinct().pl()["name"]
    for source, name in wanted:
        if name not in found:
            message = (
                f"No value of {name} in source {source} is for a student of a course. Give the "
                "source the registrar's ids and course codes."
            )
            ctx.report(Finding("values_unused", "warning", message, source))
