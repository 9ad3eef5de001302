"""A small file per run, beside the warehouse.

A run that fails must leave the warehouse as it was, and a monitor must be able to look while a
run holds it. So runs are written down here first, and copied into the published tables later.
"""

import shutil
from datetime import date, datetime
from pathlib import Path
from typing import Literal

import polars as pl
from pydantic import BaseModel

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.settings import Settings

KEPT_RUNS = 100


class RunRecord(BaseModel):
    """The columns of the table runs, and the findings that are not mere counts or passes."""

    run_id: str
    command: str
    as_of: date | None
    status: Literal["running", "succeeded", "held", "failed", "interrupted"] = "running"
    started_at: datetime
    finished_at: datetime | None = None
    courses: int | None = None
    students: int | None = None
    message: str | None = None
    code_version: str
    settings_hash: str
    watermarks: dict[str, str] = {}
    model_versions: list[str] = []
    stage_seconds: dict[str, float] = {}
    problems: list[Finding] = []

    def count(self, scores: pl.DataFrame) -> None:
        """Add one date's rows of student_scores to the totals."""
        scored = scores.filter(pl.col("status") == "scored")
        self.courses = (self.courses or 0) + scored["course_id"].n_unique()
        self.students = (self.students or 0) + scored.height
        self.model_versions = sorted({*self.model_versions, *scored["model_version"].drop_nulls()})


def folder_of(settings: Settings, run_id: str) -> Path:
    return settings.runs_dir / run_id


def write(settings: Settings, record: RunRecord) -> None:
    folder = folder_of(settings, record.run_id)
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / "run.partial"
    partial.write_text(record.model_dump_json(indent=1), encoding="utf-8")
    partial.replace(folder / "run.json")


def read(settings: Settings) -> list[RunRecord]:
    """The latest runs, oldest first."""
    files = sorted(settings.runs_dir.glob("*/run.json"))
    return [RunRecord.model_validate_json(file.read_bytes()) for file in files]


def close_abandoned(settings: Settings) -> None:
    """Mark the runs that were killed. Call it with the writer's lock held."""
    for record in read(settings):
        if record.status == "running":
            record.status = "interrupted"
            write(settings, record)


def trim(settings: Settings) -> None:
    for file in sorted(settings.runs_dir.glob("*/run.json"))[:-KEPT_RUNS]:
        shutil.rmtree(file.parent)
