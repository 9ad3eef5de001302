"""The two steps from staged rows to core tables."""

from datetime import date

from stillhere.tasks.base.questions import refuse
from stillhere.tasks.core import meaning, people
from stillhere.tasks.core.build import build, build_without_news
from stillhere.tasks.core.matching_files import read_student_crosswalk
from stillhere.tasks.ingest import completeness, gate, history
from stillhere.tasks.ingest.staging import Staging
from stillhere.tasks.warehouse import ledger, results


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
        history.refuse_another_hash_key(ctx)
        # After an upgrade or an erasure, rebuild first, so that only new rows count as late data.
        if ctx.ledger(results.CORE).is_empty() and ctx.db.has_rows("fact_digests"):
            # `evaluate` may have filled the ledger since, from the facts as they were.
            ledger.outdate(ctx.db, results.CORE)
            build_without_news(ctx)
        lost_students = completeness.lost_students(staged)
        arrivals = history.store(staged, as_of)
        build(ctx, arrivals)
        is_understood = not any(question.stops for question in ctx.questions)
        # Rows that are not yet understood would seem to be missing.
        if is_understood:
            completeness.enforce(staged, lost_students, as_of)
        ctx.stops += meaning.judge(ctx, as_of)
        # A rehearsal goes on, to show what these rows would become.
        if not ctx.gathers_questions:
            refuse(ctx.stops, ctx.questions)
    return arrivals
