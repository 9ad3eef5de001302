"""A folder per run, beside the warehouse, with its record and its Data Docs.

A run that fails must leave the warehouse as it was, and a monitor must be able to look while a
run holds it. So runs are written down here first, and copied into the published tables later.
"""

import shutil
from datetime import date, datetime
from pathlib import Path
from typing import Literal, get_args

import polars as pl
from jinja2 import Template
from pydantic import BaseModel, Field, ValidationError

from stillhere.tasks.base.files import write_text
from stillhere.tasks.base.findings import Finding, Status
from stillhere.tasks.settings import Settings

KEPT_RUNS = 100
_FILE = "run.json"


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
    # The students who got a p_return on the last date. It is only printed.
    returning: int = Field(0, exclude=True)

    def count(self, scores: pl.DataFrame) -> None:
        """Add some rows of student_scores to the totals."""
        scored = scores.filter(pl.col("status") == "scored")
        self.courses = (self.courses or 0) + scored.n_unique(["course_id", "as_of"])
        self.students = (self.students or 0) + scored.height
        self.model_versions = sorted({*self.model_versions, *scored["model_version"].drop_nulls()})


def write(settings: Settings, record: RunRecord) -> None:
    write_text(settings.runs_dir / record.run_id / _FILE, record.model_dump_json(indent=1))


def read(settings: Settings) -> list[RunRecord]:
    """The latest runs, oldest first, less any whose record is damaged."""
    return [record for file in _files(settings) if (record := _parsed(file))]


def damaged(settings: Settings) -> list[Path]:
    return [file for file in _files(settings) if not _parsed(file)]


def close_abandoned(settings: Settings) -> None:
    """Mark the runs that were killed. Call it with the writer's lock held."""
    for record in read(settings):
        if record.status == "running":
            record.status = "interrupted"
            write(settings, record)


def close(settings: Settings, record: RunRecord, findings: list[Finding]) -> None:
    """Write down how a run ended and what it found, and delete the oldest runs."""
    findings = list(dict.fromkeys(findings))
    record.problems = [found for found in findings if found.status not in ("passed", "info")]
    write(settings, record)
    page = settings.runs_dir / record.run_id / "data_docs" / "index.html"
    write_text(page, _data_docs(record, findings))
    for file in _files(settings)[:-KEPT_RUNS]:
        shutil.rmtree(file.parent)


def _data_docs(record: RunRecord, findings: list[Finding]) -> str:
    """Great Expectations' own pages load scripts and a logo from outside hosts, so this is ours."""
    template = Path(__file__).with_name("data_docs.html").read_text(encoding="utf-8")
    worst_first = [status for status in reversed(get_args(Status)) if status != "info"] + ["info"]
    groups = {status: [f for f in findings if f.status == status] for status in worst_first}
    return Template(template, autoescape=True).render(run=record, groups=groups)


def _files(settings: Settings) -> list[Path]:
    return sorted(settings.runs_dir.glob(f"*/{_FILE}"))


def _parsed(file: Path) -> RunRecord | None:
    try:
        return RunRecord.model_validate_json(file.read_bytes())
    except (OSError, ValidationError):
        return None
