"""The steps from the sources to the core tables."""

from datetime import date
from pathlib import Path

from stillhere.flows.session import Steps
from stillhere.tasks.core.load import load, validate
from stillhere.tasks.ingest.history import Arrivals
from stillhere.tasks.ingest.staging import staging


def ingest(steps: Steps, as_of: date, today: date, scratch: Path | None = None) -> Arrivals:
    """Read what is new, pass it through the gate, and bring the core tables up to date."""
    ctx, step = steps.ctx, steps.step
    with staging(ctx, today, scratch or ctx.settings.warehouse_dir / "scratch", as_of) as staged:
        read = [step(f"read {name}", staged.read, name) for name in ctx.settings.sources]
        valid = step("validate", validate, staged, as_of, after=read)
        return step("load", load, staged, as_of, after=[valid])
