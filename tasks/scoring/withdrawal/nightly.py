"""The nightly step: bring the curves up to date, then share out each course's risk."""

from collections.abc import Sequence
from datetime import date

import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context, map_in_threads
from stillhere.tasks.features.snapshots import in_sets
from stillhere.tasks.scoring.withdrawal.curves import fit_curves
from stillhere.tasks.scoring.withdrawal.students import HORIZON, p_withdraw
from stillhere.tasks.scoring.withdrawal.tables import tables
from stillhere.tasks.warehouse import results
from stillhere.tasks.warehouse.digests import SNAPSHOT

_GAPS = {"course_id": pl.String, "as_of": pl.Date, "reason": pl.String}


def forecast(ctx: Context, dates: Sequence[date], students: pl.DataFrame) -> pl.DataFrame:
    """`p_withdraw_28d` for these dates' students, with the withdrawal tables written on the way.

    Curves are fitted once a week and when a course finishes, so most nights fit nothing.
    """
    db, curves = ctx.db, ctx.ledger(results.WITHDRAWAL_CURVES)
    classes = students.select(SNAPSHOT).unique()

    def fits_due(own: Context, as_of: date) -> pl.DataFrame:
        running = classes.filter(as_of=as_of).select("course_id")
        return own.db.query("withdrawal/fit_dates", as_of=as_of, running=running)

    due = dict(zip(dates, ctx.read_each(fits_due, dates), strict=True))
    outdated = curves.outdated(pl.concat(due.values()).select(SNAPSHOT).unique())
    curves.record(outdated, _publish(ctx, outdated))
    weekly = pl.concat(
        fits.filter("running").select(*SNAPSHOT, night=as_of) for as_of, fits in due.items()
    )
    if not weekly.is_empty():
        _explain(ctx, curves.rows(weekly).join(weekly, SNAPSHOT))
    db.replace(
        "published.course_fits",
        db.query("withdrawal/standing_fits", fits=weekly),
        scope=weekly.select("course_id", as_of="night", model=pl.lit("eww")),
    )
    chances = db.query("withdrawal/course_risks", horizon=HORIZON, fits=weekly)
    return p_withdraw(ctx, students, chances)


def _publish(ctx: Context, snapshots: pl.DataFrame) -> pl.DataFrame:
    """Fit and write each snapshot from what its own date knew. Say why any has no forecast."""
    gaps = []
    for scope in ctx.progress(
        in_sets(ctx.db, snapshots.select(SNAPSHOT)), "Withdrawal curves of past dates"
    ):
        curves = fit_curves(
            ctx, dict(scope.group_by("as_of", maintain_order=True).agg("course_id").rows())
        )
        found = map_in_threads(lambda dated: tables(*dated), curves.items())
        for as_of, rows in zip(curves, found, strict=True):
            rows["withdrawal_summary"] = _with_reported_to(ctx, rows["withdrawal_summary"], as_of)
            gaps += [(each.course.course_id, as_of, each.gap) for each in curves[as_of] if each.gap]
        for name in found[0]:
            ours = scope.with_columns(model=pl.lit("eww")) if name == "course_fits" else scope
            together = pl.concat((rows[name] for rows in found), how="diagonal_relaxed")
            ctx.db.replace(f"published.{name}", together, ours)
    return pl.DataFrame(gaps, _GAPS, orient="row")


def _with_reported_to(ctx: Context, summaries: pl.DataFrame, as_of: date) -> pl.DataFrame:
    newest = ctx.db.query("core/reported_to", running=summaries.select("course_id"), as_of=as_of)
    return summaries.join(newest, "course_id", how="left", maintain_order="left")


def _explain(ctx: Context, gaps: pl.DataFrame) -> None:
    for as_of, reason, courses in gaps.group_by("night", "reason").len().sort(pl.all()).rows():
        message = (
            f"p_withdraw_28d and the withdrawal forecast are NULL in {courses} course(s): {reason}."
        )
        ctx.report(Finding("withdrawal.forecast", "info", message, as_of=as_of))
