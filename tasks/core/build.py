"""Bringing the core tables in line with the history and the settings."""

from dataclasses import asdict, replace
from datetime import UTC, date, datetime, timedelta

import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.base.seeds import seed_for
from stillhere.tasks.base.version import code_version
from stillhere.tasks.context import Context
from stillhere.tasks.core import courses, outages
from stillhere.tasks.ingest.history import Arrivals, check_name
from stillhere.tasks.warehouse.state import recall, remember

TABLES = ["first_activity", "work_links", "assessments", "submissions", "marks", "knowledge"]


def build(ctx: Context, arrivals: Arrivals) -> None:
    """Rebuild what has changed. What the last build found is reported again on every run."""
    crosswalk = courses.read_crosswalk(ctx.settings)
    rules = [code_version(), ctx.settings.digest("timezone", "activity")]
    recipe = [*rules, ctx.settings.recipe_digest, seed_for(crosswalk)]
    last = recall(ctx.db, "core", {})
    if arrivals.any_rows or last.get("recipe") != recipe:
        inner = replace(ctx, findings=[])
        ctx.db.execute("core/local_date", timezone=ctx.settings.timezone)
        earliest = arrivals.earliest_event
        if last.get("rules") != rules:
            earliest = dict(ctx.db.query("core/first_events").rows())
        memberships = _rebuild(inner, crosswalk, earliest, last.get("memberships", {}))
        findings = [asdict(finding) for finding in inner.findings]
        last = {"rules": rules, "recipe": recipe, "memberships": memberships, "findings": findings}
        remember(ctx.db, "core", last)
    for finding in last["findings"]:
        ctx.report(Finding(**finding))


def _rebuild(
    ctx: Context,
    crosswalk: list[tuple[str, str]],
    earliest_event: dict[str, int],
    old_memberships: dict[str, list[str]],
) -> dict[str, list[str]]:
    db, settings = ctx.db, ctx.settings
    for source, earliest in earliest_event.items():
        passive = settings.activity.passive_events
        db.execute("core/lms_days", source=source, earliest=earliest, passive_events=passive)

    catalogue = courses.catalogue(ctx, crosswalk)
    _refill(ctx, "outages", outages.find(ctx))
    _refill(ctx, "course_links", catalogue.links)
    db.execute("core/course_days", calendars=catalogue.calendars, breaks=catalogue.breaks)
    with_moodle_ids = [name for name, source in settings.sources.items() if source.has_moodle_ids]
    db.execute("core/accounts", with_moodle_ids=with_moodle_ids)
    db.execute("core/enrolments", results_lag_days=settings.results_lag_days)
    db.execute("core/members")

    memberships = {
        course_id: [since.isoformat(), digest]
        for course_id, since, digest in db.query("core/membership_digests").rows()
    }
    db.execute("core/daily_activity", since=_since(earliest_event, old_memberships, memberships))
    for table in TABLES:
        db.execute(f"core/{table}")

    for source, fate, rows in db.query("core/event_ledger").rows():
        name = f"events.{check_name(fate)}"
        ctx.report(Finding(name, "info", f"stored events {fate}", source, rows=rows))
    return memberships


def _since(
    earliest_event: dict[str, int], old: dict[str, list[str]], new: dict[str, list[str]]
) -> date:
    """The first day whose activity may differ, through a new event or a change in who counts."""
    days = [
        datetime.fromtimestamp(seconds, UTC).date() - timedelta(days=1)
        for seconds in earliest_event.values()
    ]
    days += [
        date.fromisoformat(side[course_id][0])
        for side in (old, new)
        for course_id in side
        if old.get(course_id) != new.get(course_id)
    ]
    return min(days, default=date.max)


def _refill(ctx: Context, table: str, rows: pl.DataFrame) -> None:
    ctx.db.connection.execute(f"DELETE FROM {table}")
    ctx.db.insert(table, rows)
