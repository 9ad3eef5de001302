"""Moodle's standard log as staged events."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import duckdb
import polars as pl
from duckdb import ColumnExpression, ConstantExpression, StarExpression

from stillhere.tasks.settings import moodle_events
from stillhere.tasks.sources.moodle.site import LOG, Site
from stillhere.tasks.sources.zones import SITE_ZONE, abbreviations

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

HEAD_ROWS = 1000
# The course of a log that names none. Its code is a setting, which can then be corrected.
UNNAMED_COURSE = "unnamed"
_EVENT_LISTS = pl.DataFrame(
    {
        "course_page": [list(moodle_events.COURSE_PAGE)],
        "staff": [list(moodle_events.STAFF)],
        "staff_if_to_another": [list(moodle_events.STAFF_IF_TO_ANOTHER)],
    }
)


def stage_log(intake: "Intake", site: Site, course_id: str | None) -> None:
    """Stage the log's new rows. Given `course_id`, the log need not name a course."""
    table, default_course = LOG, None
    if course_id:
        required = [column for column in LOG.required if column != "courseid"]
        table = replace(LOG, required=required, optional=[*LOG.optional, "courseid"])
        is_moodles_id = course_id.isdigit() and site.has("course")
        default_course = course_id if is_moodles_id else UNNAMED_COURSE
    if intake.before.assumptions and intake.before.assumptions.log_course not in (
        None,
        default_course,
    ):
        intake.misread.add("course_id")
    site.read(table, partial(_stage_part, intake, default_course))
    # Older releases let the zone change under a log of local times, which new code reads whole.
    if intake.replaced_on_upgrade and intake.changes.has_new_code:
        moved = intake.db.query("sources/moodle/log/drop_moved", source=intake.source).item()
        intake.exclude("stored in another time zone", moved)
        if moved:
            intake.misread.add("timezone")


def _stage_part(
    intake: "Intake", default_course: str | None, files: list[str], rows: duckdb.DuckDBPyRelation
) -> None:
    db, zone = intake.db, intake.settings.timezone
    short = list(abbreviations(zone, intake.today.year))
    if len(files) == 1:
        rows = rows.select(StarExpression(), ConstantExpression(files[0]).alias("file"))
        head = rows.limit(HEAD_ROWS)
    else:
        head = rows.filter(ColumnExpression("row") <= HEAD_ROWS)
    part = db.query("sources/moodle/log/shape", head=head).with_columns(
        default_course=pl.lit(default_course, pl.String)
    )
    if part["has_local_times"].any():
        intake.use(SITE_ZONE)
        intake.replaced_on_upgrade = True
        # Read in another way, such rows with no ids would be stored beside themselves. So they are
        # read again only to replace all that is stored.
        is_safe = intake.replaces_history or part["has_ids"].all()
        if not is_safe and all(map(intake.files.is_reread, files)):
            return
    if not part["has_courses"].all():
        intake.assumptions.log_course = default_course
    # A pass of its own is quicker than holding every row until the last name has been seen.
    event_names = (
        rows.select(ColumnExpression("eventname").cast("VARCHAR").alias("full_name"))
        .distinct()
        .pl()
    )
    if not part["has_ids"].all():
        rows = db.relation(
            "sources/moodle/log/with_ids",
            extract=rows,
            part=part,
            timezone=zone,
            abbreviations=short,
        )
    events = db.relation(
        "sources/moodle/log/events",
        log=rows,
        event_names=event_names,
        part=part,
        event_lists=_EVENT_LISTS,
        timezone=zone,
        abbreviations=short,
    )
    intake.add("events", events)
