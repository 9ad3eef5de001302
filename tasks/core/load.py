"""The two steps from staged rows to core tables."""

from dataclasses import replace
from datetime import date

from stillhere.tasks.context import Context
from stillhere.tasks.core import people
from stillhere.tasks.core.build import build
from stillhere.tasks.core.matching_files import read_student_crosswalk
from stillhere.tasks.ingest import completeness, gate, history
from stillhere.tasks.ingest.staging import Staging
from stillhere.tasks.warehouse import digests


def validate(staged: Staging, as_of: date) -> None:
    """Judge the staged rows, and stop if too many are bad. The warehouse is not touched."""
    settings = staged.ctx.settings
    persons = people.join_up(people.declared_pairs(settings))
    history.drop_unwanted(staged, persons, read_student_crosswalk(settings))
    gate.judge(staged)
    gate.enforce(staged, as_of)


def load(staged: Staging, as_of: date) -> history.Arrivals:
    """Add the good rows to the history and rebuild the core tables, all or nothing."""
    ctx = staged.ctx
    with ctx.db.transaction():
        history.follow_settings(ctx)
        _catch_up(ctx)
        lost_students = completeness.lost_students(staged)
        arrivals = history.store(staged, as_of)
        build(ctx, arrivals)
        completeness.enforce(staged, lost_students, as_of)
    return arrivals


def _catch_up(ctx: Context) -> None:
    """After an upgrade or an erasure, rebuild first, so that only new rows count as late data."""
    if digests.are_outdated(ctx.db) and ctx.db.has_rows("scored_dates"):
        with digests.carried_over(ctx.db):
            build(replace(ctx, findings=[]), history.Arrivals(True, {}))
    digests.note_version(ctx.db)
