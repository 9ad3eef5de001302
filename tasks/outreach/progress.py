"""What has come of the lists: who was tried and reached, how soon, and whether all groups were."""

from datetime import date, timedelta

import polars as pl
from polars import col

from stillhere.tasks.context import Context
from stillhere.tasks.models.risk import metrics
from stillhere.tasks.scoring.metrics import tables
from stillhere.tasks.scoring.metrics.fairness import SMALLEST_GROUP

# What fairness_audit has in place of a model's version.
AUDIT = "outreach"
_FOLLOWED_DAYS = 28
# About a term.
_AUDITED_DAYS = 120
_FIGURES = {
    "listed": pl.len(),
    "tried": col("days_to_try").count(),
    "reached": col("days_to_reach").count(),
    "days_to_try": col("days_to_try").median(),
    "days_to_reach": col("days_to_reach").median(),
    "active_since": col("is_active").sum(),
}
_AUDIT_COLUMNS = ["attribute", "group_name", "metric", "value", "low", "high", "students"]


def record(ctx: Context, as_of: date) -> None:
    listings = _listings(ctx, as_of, _FOLLOWED_DAYS)
    week = ["listed_on", "week_of"]
    parts = [listings.group_by(by).agg(**_FIGURES) for by in (week, [*week, "caseload"])]
    scope = pl.DataFrame({"as_of": as_of})
    rows = pl.concat(parts, how="diagonal").sort(*week, "caseload").join(scope, how="cross")
    ctx.db.replace("published.outreach_progress", rows, scope)


def audit(ctx: Context, as_of: date) -> None:
    """Weekly, since a night's change in a share could show which group one student is in."""
    if not (attributes := ctx.settings.audit.attributes):
        return
    since = as_of - timedelta(_AUDITED_DAYS)
    people = ctx.db.query("outreach/audited", since=since, as_of=as_of, attributes=attributes)
    listed = (
        _listings(ctx, as_of, _AUDITED_DAYS)
        .group_by("student_id")
        # Nobody can have been reached from tonight's list.
        .agg(could=col("listed_on").min() < as_of, was=col("days_to_reach").count() > 0)
    )
    groups = (
        people.join(listed, "student_id", how="left")
        .group_by("attribute", "group_name")
        .agg(pl.len(), col("could").count().alias("listed"), col("could", "was").sum())
    )
    rows = [
        (attribute, group, metric, *metrics.share(count, out_of), out_of)
        for attribute, group, size, chosen, could, was in sorted(groups.rows())
        for metric, count, out_of in [("share_listed", chosen, size), ("share_reached", was, could)]
        if min(out_of, chosen) >= SMALLEST_GROUP
    ]
    if rows:
        found = {"fairness_audit": pl.DataFrame(rows, _AUDIT_COLUMNS, orient="row")}
        tables.publish(ctx, {(AUDIT, as_of): found})


def _listings(ctx: Context, as_of: date, days: int) -> pl.DataFrame:
    return ctx.db.query("outreach/listings", since=as_of - timedelta(days), as_of=as_of)
