"""The published tables runs and data_quality."""

import json
from collections.abc import Iterable
from dataclasses import asdict

import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context
from stillhere.tasks.operations.runs import records
from stillhere.tasks.operations.runs.records import RunRecord
from stillhere.tasks.settings.kept import to_keep

FINDINGS = {
    "check_name": pl.String,
    "status": pl.String,
    "message": pl.String,
    "source": pl.String,
    "course_id": pl.String,
    "rows": pl.Int64,
    "as_of": pl.Date,
}


def record_run(ctx: Context, record: RunRecord) -> None:
    """Store this run, and bring the earlier ones under runs/ up to how they really ended."""
    earlier = [run for run in records.read(ctx.settings) if run.run_id != record.run_id]
    stored = set(ctx.db.connection.table("published.runs").select("run_id").pl()["run_id"])
    for run in earlier:
        if run.run_id not in stored:
            _record_findings(ctx, run, run.problems)
    _record_findings(ctx, record, ctx.findings)
    rows = pl.DataFrame([_row(run) for run in [*earlier, record]], infer_schema_length=None)
    ctx.db.replace("published.runs", rows, rows.select("run_id"))
    stated = pl.DataFrame(
        {"settings_hash": record.settings_hash, "settings": to_keep(ctx.settings)}
    )
    ctx.db.replace("published.run_settings", stated, stated.select("settings_hash"))


def watermarks(ctx: Context) -> dict[str, str]:
    """For each source, the UTC time of its newest event, or else the date of its newest extract."""
    found = ctx.db.query("runs/watermarks").rows()
    return {source: newest for source, newest in found if source in ctx.settings.sources}


def _row(record: RunRecord) -> dict[str, object]:
    row = record.model_dump(exclude={"problems"})
    return row | {key: json.dumps(row[key]) for key in ("watermarks", "stage_seconds")}


def _record_findings(ctx: Context, record: RunRecord, findings: Iterable[Finding]) -> None:
    rows = pl.DataFrame([asdict(finding) for finding in dict.fromkeys(findings)], FINDINGS)
    dated = pl.col("as_of").fill_null(pl.lit(record.as_of, pl.Date))
    ctx.db.insert("published.data_quality", rows.with_columns(dated, run_id=pl.lit(record.run_id)))
