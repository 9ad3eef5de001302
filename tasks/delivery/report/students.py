"""The rows of the student tables, and what they add up to for each course."""

import numpy as np
import polars as pl

from stillhere.tasks.delivery.report.published import Published

# The activity strip and the line of P(alive) both look back this far.
WINDOW_DAYS = 84
# The clicks at which a day's bar in the strip grows by a step.
CLICK_STEPS = [1, 5, 20, 60]


def students_of(published: Published, courses: pl.DataFrame) -> pl.DataFrame:
    """Each running course's students in order of risk, with their strips."""
    rows = published.rows("scores", days=WINDOW_DAYS).with_row_index("line")
    clicks = published.rows(
        "recent_clicks",
        students=rows.select("line", "course_id", "student_id", "scored_on"),
        days=WINDOW_DAYS,
    )
    # One character for each student and day, oldest first, as assets/tables.js reads them.
    days = np.full((len(rows), WINDOW_DAYS), ord("0"), dtype=np.uint8)
    spans = rows.group_by("course_id", "scored_on").agg(first=pl.min("line"), last=pl.max("line"))
    for course in spans.join(courses, on="course_id").iter_rows(named=True):
        newest_first = days[course["first"] : course["last"] + 1, ::-1]
        ago = [(course["scored_on"] - day).days for day in course["break_days"]]
        newest_first[:, [n for n in ago if 0 <= n < WINDOW_DAYS]] = ord("b")
        newest_first[:, (course["scored_on"] - course["start_date"]).days + 1 :] = ord(" ")
    steps = np.digitize(clicks["clicks"], CLICK_STEPS)
    days[clicks["line"], WINDOW_DAYS - 1 - clicks["days_ago"]] = ord("0") + steps
    strips = pl.Series(days.view(f"S{WINDOW_DAYS}").ravel(), dtype=pl.Binary).cast(pl.String)
    return rows.drop("line").with_columns(strip=strips.str.strip_chars())


def summarise(courses: pl.DataFrame, students: pl.DataFrame) -> pl.DataFrame:
    """The courses with their students' totals, riskiest first."""

    def total(values: pl.Expr) -> pl.Expr:
        return pl.when(values.count() > 0).then(values.sum())

    totals = students.group_by("course_id").agg(
        pl.first("scored_on"),
        students=pl.len(),
        scored=(pl.col("status") == "scored").sum(),
        listed=pl.col("listed").sum(),
        has_change=pl.col("risk_change").is_not_null().any(),
        fail_share=pl.mean("p_fail"),
        failing=total(pl.col("p_fail")),
        gone=total(pl.col("p_alive") < 0.5),
        gone_share=(pl.col("p_alive") < 0.5).mean(),
        withdrawing=total(pl.col("p_withdraw_28d")),
    )
    return (
        courses.join(totals, on="course_id", how="left")
        .with_columns(pl.col("students", "scored", "listed").fill_null(0))
        .sort(
            "fail_share", "gone_share", "course_id", descending=[True, True, False], nulls_last=True
        )
    )
