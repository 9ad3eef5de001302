"""Which courses a backfill would score on which dates, and why."""

import json
from dataclasses import replace
from datetime import date
from typing import Any

import polars as pl
from polars import col

from stillhere.tasks.base.findings import name_some
from stillhere.tasks.base.version import code_version
from stillhere.tasks.context import Context
from stillhere.tasks.operations.runs import backlog
from stillhere.tasks.settings.kept import to_keep
from stillhere.tasks.warehouse import results
from stillhere.tasks.warehouse.digests import SNAPSHOT

SCORE, HOLD, SKIP = "score", "hold", "skip"
_FAULTS = {
    "missing": "It has no scores yet.",
    "method": "The way of scoring has changed.",
    "inputs": "What was known on the date has changed.",
}


def of_backfill(
    ctx: Context, dates: list[date], course_ids: list[str] | None, force: bool
) -> pl.DataFrame:
    """Each snapshot with its `action`, `why`, and whether a night issued its date."""
    wanted = backlog.snapshots_on(ctx, dates, course_ids)
    rows = wanted.join(ctx.ledger(results.SCORES).faults(wanted), SNAPSHOT, how="left")
    rows = rows.join(ctx.db.query("runs/scored_by", snapshots=wanted), SNAPSHOT)
    due = rows if force else rows.drop_nulls("fault")
    held = wanted.clear()
    if not due.is_empty():
        held = backlog.running_on_each(replace(ctx, findings=[]), backlog.by_date(due)).held
    rows = rows.join(held.select(*SNAPSHOT, is_held=True), SNAPSHOT, how="left")
    cases = rows.select("fault", "is_held", "code_version", "settings").rows()
    verdicts = {case: _verdict(ctx, force, *case) for case in set(cases)}
    said = pl.DataFrame(
        [verdicts[case] for case in cases], {"action": str, "why": str}, orient="row"
    )
    return rows.select(*SNAPSHOT, col("is_issued")).hstack(said)


def _verdict(
    ctx: Context,
    force: bool,
    fault: str | None,
    is_held: bool | None,
    version: str | None,
    settings: str | None,
) -> tuple[str, str]:
    if is_held:
        return HOLD, "Its data are missing or in doubt; `stillhere check --as-of DATE` says which."
    if fault is None:
        return (SCORE, "--force was given.") if force else (SKIP, "It is up to date.")
    sentences = [_FAULTS[fault]]
    if fault == "method" and version not in (None, code_version()):
        sentences.append(f"It was scored by stillhere {version}.")
    if fault != "missing" and settings:
        then, now = (_flat(json.loads(each)) for each in (settings, to_keep(ctx.settings)))
        if changed := sorted(key for key in then | now if then.get(key) != now.get(key)):
            sentences.append(f"Settings changed since: {name_some(changed)}.")
    return SCORE, " ".join(sentences)


def _flat(stated: Any, path: str = "") -> dict[str, Any]:
    if not isinstance(stated, dict):
        return {path[1:]: stated}
    return {k: v for key, part in stated.items() for k, v in _flat(part, f"{path}.{key}").items()}
