"""From a Moodle site to staged rows: the log first, then what its other tables say."""

from contextlib import closing
from typing import TYPE_CHECKING, Any

import polars as pl

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.sources.moodle.log import UNNAMED_COURSE, stage_log
from stillhere.tasks.sources.moodle.site import Site
from stillhere.tasks.sources.moodle.steps import ROSTER, STEPS, Step
from stillhere.tasks.sources.moodle.tables import NAMES, Copies
from stillhere.tasks.sources.moodle.whole_tables import hand_over
from stillhere.tasks.warehouse import Warehouse

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake


def translate(intake: "Intake", site: Site, course_id: str | None = None) -> None:
    db = intake.db
    db.execute("sources/moodle/cells", timezone=intake.settings.timezone)
    # In this order, a change made during the read is in the tables now and in the log next time.
    stage_log(intake, site, course_id)
    span = db.query("sources/moodle/log/span", source=intake.name, today=intake.today)
    log_grew = span["rows_added"].item() > 0

    given = [name for name in NAMES if site.has(name)]
    changed = {name for name in given if site.changed(name)}
    if intake.state.get("course_id") != course_id:
        intake.state["course_id"] = course_id
        changed.add("course")
    with closing(Copies(intake, site)) as copies:
        values = span.row(0, named=True) | {
            "source": intake.name,
            "given": given,
            "course_id": course_id,
            "unnamed_course": UNNAMED_COURSE,
            "tells_by_name": copies.tells_by_name,
            "has_registrar": intake.has_registrar,
            "by_id": not intake.has_registrar or intake.settings.matching.user_field == "id",
        }
        for step in STEPS:
            if changed.isdisjoint(step.tables) and not (step.uses_log and log_grew):
                continue
            for name in step.tables:
                copies.fill(name, step.staged_table)
            # Only a fresh and sound roster shows, by a row's absence, that a student has left.
            whole = not changed.isdisjoint(ROSTER) and copies.bad_rows.keys().isdisjoint(ROSTER)
            rows = _rows(db, step, values | {"roster_is_whole": whole})
            if course_id and step.staged_table == "lms_courses" and "course" not in given:
                _refuse_several_courses(intake.name, rows["lms_course_id"])
            file = pl.lit(site.prefix + step.tables[0])
            intake.add(step.staged_table, rows.with_columns(file=file))
        hand_over(intake, site, copies, values["last_read"])

    if absent := [site.prefix + name for name in NAMES if name not in given]:
        message = f"These tables are not given, so what they hold is not used: {', '.join(absent)}."
        intake.report(Finding("moodle_tables_absent", "info", message))


def _rows(db: Warehouse, step: Step, values: dict[str, Any]) -> pl.DataFrame:
    relations: dict[str, pl.DataFrame] = {}
    for query in step.queries:
        rows = db.query(f"sources/moodle/{query}", **values, **relations)
        relations[query.rpartition("/")[2]] = rows
    return rows


def _refuse_several_courses(source: str, lms_course_ids: pl.Series) -> None:
    ids = sorted(set(lms_course_ids) - {UNNAMED_COURSE})
    if len(ids) > 1:
        raise SettingsError(
            f"The log of source {source} has several courses, such as {ids[0]} and {ids[1]}, so "
            "course_id cannot name them; remove it, and either export the course table or pair "
            "Moodle's course ids with the registrar's codes in a crosswalk under [matching]."
        )
