"""The nightly step: bring the curves up to date, then share out each course's risk."""

from datetime import date

import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context
from stillhere.tasks.scoring.withdrawal.courses import History
from stillhere.tasks.scoring.withdrawal.curves import fit_curves
from stillhere.tasks.scoring.withdrawal.students import HORIZON, p_withdraw
from stillhere.tasks.scoring.withdrawal.tables import tables
from stillhere.tasks.warehouse import results
from stillhere.tasks.warehouse.digests import SNAPSHOT

_GAPS = {"course_id": pl.String, "as_of": pl.Date, "reason": pl.String}


def forecast(ctx: Context, as_of: date, students: pl.DataFrame) -> pl.DataFrame:
    """`p_withdraw_28d` for tonight's students, with the withdrawal tables written on the way.

    Curves are fitted once a week and when a course finishes, so most nights fit nothing.
    """
    db = ctx.db
    due = db.query(
        "withdrawal/fit_dates", as_of=as_of, running=students.select("course_id").unique()
    )
    curves = ctx.ledger(results.WITHDRAWAL_CURVES)
    outdated = curves.outdated(due.select(SNAPSHOT).unique())
    curves.record(outdated, _publish(ctx, outdated))
    weekly = due.filter("running").select(SNAPSHOT)
    if not weekly.is_empty():
        _explain(ctx, as_of, curves.rows(weekly))
    db.replace(
        "published.course_fits",
        db.query("withdrawal/standing_fits", as_of=as_of, fits=weekly),
        scope=weekly.select("course_id", as_of=as_of, model=pl.lit("eww")),
    )
    chances = db.query("withdrawal/course_risks", as_of=as_of, horizon=HORIZON, fits=weekly)
    return p_withdraw(ctx, as_of, students, chances)


def _publish(ctx: Context, snapshots: pl.DataFrame) -> pl.DataFrame:
    """Fit and write each snapshot from what its own date knew. Say why any has no forecast."""
    gaps = []
    dates = snapshots.select(SNAPSHOT).sort("as_of", "course_id").partition_by("as_of")
    for scope in ctx.progress(dates, "Fitting dropout curves"):
        as_of = scope["as_of"][0]
        history = History(ctx.db, as_of)
        curves = fit_curves(ctx, history, scope["course_id"].to_list(), as_of)
        found = tables(curves, as_of)
        found["withdrawal_summary"] = _with_reported_to(ctx, found["withdrawal_summary"], as_of)
        for name, rows in found.items():
            ours = scope.with_columns(model=pl.lit("eww")) if name == "course_fits" else scope
            ctx.db.replace(f"published.{name}", rows, ours)
        gaps += [(curve.course.course_id, as_of, curve.gap) for curve in curves if curve.gap]
    return pl.DataFrame(gaps, _GAPS, orient="row")


def _with_reported_to(ctx: Context, summaries: pl.DataFrame, as_of: date) -> pl.DataFrame:
    newest = ctx.db.query("core/reported_to", running=summaries.select("course_id"), as_of=as_of)
    return summaries.join(newest, "course_id", how="left", maintain_order="left")


def _explain(ctx: Context, as_of: date, gaps: pl.DataFrame) -> None:
    for reason, courses in gaps.group_by("reason").len().sort("reason").iter_rows():
        message = (
            f"p_withdraw_28d and the withdrawal forecast are NULL in {courses} course(s): {reason}."
        )
        ctx.report(Finding("withdrawal.forecast", "info", message, as_of=as_of))
