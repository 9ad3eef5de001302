"""p_withdraw_28d and the weekly forecast on OULAD 2014J, each from what its date knew."""

from datetime import date, timedelta

import polars as pl
from sklearn.metrics import roc_auc_score

from benchmarks import engagement_data as data
from stillhere.tasks.context import Context
from stillhere.tasks.features import cohort, snapshots
from stillhere.tasks.scoring import withdrawal
from stillhere.tasks.scoring.students import student_features

START = date(2014, 10, 1)
KEY = ["course_id", "student_id"]


def judge(ctx: Context, days: int) -> list[str]:
    as_of = START + timedelta(days - 1)
    running = snapshots.running(ctx.db, as_of)
    students = student_features(ctx, running)
    outcomes = cohort.outcomes(ctx.db, running["course_id"], data.AFTER_OULAD)
    left = pl.col("withdrawn_on")
    rows = (
        students.join(withdrawal.forecast(ctx, [as_of], students), KEY)
        .join(outcomes.select(*KEY, left), KEY)
        .with_columns(soon=(left <= as_of + timedelta(28)).fill_null(False))
    )
    followed = rows.group_by("course_id", week=(left - START).dt.total_days() // 7 + 1).len()
    weeks = (
        ctx.db.connection.table("published.withdrawal_forecast")
        .pl()
        .filter(as_of=as_of)
        .join(followed.cast({"week": pl.Int32}), ["course_id", "week"], how="left")
        .sort("course_id", "week")
        .with_columns(pl.col("len").fill_null(0), total=pl.col("len").sum().over("course_id"))
    )
    ends = weeks.group_by("course_id").last()
    return [
        str(days),
        f"{roc_auc_score(rows['soon'], rows['p_withdraw_28d']):.3f}",
        f"{roc_auc_score(rows['soon'], rows['days_since_active']):.3f}",
        f"{rows['p_withdraw_28d'].sum():.0f} / {rows['soon'].sum()}",
        f"{ends['cumulative'].sum():.0f} / {ends['total'].sum()}",
        f"{weeks['len'].is_between(weeks['expected_low'], weeks['expected_high']).mean():.0%}",
        f"{ends['total'].is_between(ends['cumulative_low'], ends['cumulative_high']).sum()}"
        f" of {len(ends)}",
    ]


def main() -> None:
    columns = [
        "T",
        "AUROC",
        "AUROC of days since last active",
        "Expected / actual, 28 days",
        "Expected / actual, to the end",
        "Weeks inside the interval",
        "Course totals inside it",
    ]
    with data.oulad() as ctx:
        data.print_markdown(columns, [judge(ctx, days) for days in (28, 49, 112)])


if __name__ == "__main__":
    main()
