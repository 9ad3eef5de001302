"""The two steps from staged rows to core tables."""

from datetime import date

from stillhere.tasks.core.build import build
from stillhere.tasks.ingest import gate, history, vanished
from stillhere.tasks.ingest.staging import Staging


def validate(staged: Staging, as_of: date) -> None:
    """Judge the staged rows, and stop if too many are bad. The warehouse is not touched."""
    history.drop_unwanted(staged)
    gate.judge(staged)
    gate.enforce(staged, as_of)


def load(staged: Staging, as_of: date) -> None:
    """Add the good rows to the history and rebuild the core tables, all or nothing."""
    ctx = staged.ctx
    with ctx.db.transaction():
        arrivals = history.store(staged)
        build(ctx, arrivals)
        vanished.enforce(ctx, arrivals.vanished, as_of)
