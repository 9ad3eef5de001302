"""A rehearsal of the ingest on a copy of the warehouse, so that nothing changes."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from stillhere.flows.dates import today
from stillhere.flows.progress import Tracker
from stillhere.flows.session import Steps
from stillhere.tasks import outreach
from stillhere.tasks.base import suites
from stillhere.tasks.base.errors import (
    DataError,
    MissingColumnsError,
    SettingsError,
    StillhereError,
    TransientError,
)
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.base.questions import BLANK, Question, toml_key, toml_line
from stillhere.tasks.base.scratch import noted_in, scratch_folder
from stillhere.tasks.context import Context
from stillhere.tasks.core import funnel
from stillhere.tasks.core.load import load, validate
from stillhere.tasks.core.meaning import examples
from stillhere.tasks.delivery import publish, report
from stillhere.tasks.delivery.letters.wording import Writer
from stillhere.tasks.ingest.staging import Staging, staging
from stillhere.tasks.operations.maintenance import integrity
from stillhere.tasks.operations.runs.backlog import running_courses
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import Warehouse
from stillhere.tasks.warehouse.lock import writer_lock

_FAULTS = (DataError, SettingsError, TransientError)


@dataclass
class Rehearsal:
    as_of: date
    findings: list[Finding] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    # For each source, the header that it took for each column.
    columns: dict[str, dict[str, str]] = field(default_factory=dict)
    terms: pl.DataFrame = field(default_factory=pl.DataFrame)
    courses: pl.DataFrame = field(default_factory=pl.DataFrame)
    # Codes and ids that do not match, one from each side.
    examples: list[str] = field(default_factory=list)
    # All that would stop a run, apart from the questions.
    errors: list[StillhereError] = field(default_factory=list)

    @property
    def unanswered(self) -> list[Question]:
        return [question for question in self.questions if question.stops]

    @property
    def fault(self) -> str | None:
        faults = [*map(str, self.errors), *(question.message for question in self.unanswered)]
        return "\n".join(faults) or None

    @property
    def exit_status(self) -> int:
        """That of a run, which would meet the questions before it judged the rows."""
        if self.unanswered:
            return SettingsError.exit_status
        return self.errors[0].exit_status if self.errors else 0

    def as_json(self) -> dict[str, Any]:
        totals = {step: self.courses[step].sum() for step in funnel.STEPS if step in self.courses}
        return {
            "ok": self.fault is None,
            "error": self.fault,
            "as_of": self.as_of,
            "columns": self.columns,
            "terms": self.terms.to_dicts(),
            "funnel": totals,
            "courses": self.courses.to_dicts(),
            "unmatched": self.examples,
            "questions": [asdict(question) for question in self.questions],
            "findings": [asdict(finding) for finding in self.findings],
        }


@contextmanager
def on_a_copy(settings: Settings) -> Iterator[tuple[Context, Path]]:
    """A copy of the warehouse and a scratch folder, both of which go when the block ends."""
    suites.prepare()
    with noted_in(settings.warehouse_dir), scratch_folder() as folder:
        copy = Path(folder) / "warehouse" / settings.warehouse_file.name
        integrity.refuse_if_lost(settings)
        if settings.warehouse_file.exists():
            with writer_lock(settings):
                integrity.verify(settings)
                shutil.copytree(settings.warehouse_dir, copy.parent)
        with Warehouse.open(copy, memory_limit=settings.warehouse.memory_limit) as db:
            yield Context(db, settings, progress=Tracker()), Path(folder) / "scratch"


def rehearse(settings: Settings, as_of: date) -> Rehearsal:
    with on_a_copy(settings) as (ctx, scratch):
        ctx.gathers_questions = True
        result = Rehearsal(as_of, ctx.findings, ctx.questions)
        try:
            _check(ctx, result, scratch)
        except _FAULTS as error:
            result.errors.append(error)
    return result


def _check(ctx: Context, result: Rehearsal, scratch: Path) -> None:
    settings, as_of, step = ctx.settings, result.as_of, Steps(ctx).step
    result.questions += outreach.check(settings, as_of)
    publish.check(settings)
    report.check(settings)
    Writer(settings)
    with staging(ctx, today(settings), scratch, as_of) as staged:
        for name in settings.sources:
            step(f"read {name}", _read, staged, name, result)
        if result.errors:
            return
        step("validate", validate, staged, as_of)
        step("load", load, staged, as_of)
    result.errors += map(DataError, ctx.stops)
    result.terms = ctx.db.query("core/term_outcomes", as_of=as_of)
    # That nobody could be scored follows from a stop, and has no remedy of its own.
    if not ctx.stops:
        running_courses(ctx, as_of)
    result.courses = funnel.report(ctx, as_of)
    result.examples = list(examples.of_the_funnel(ctx, as_of))
    if ctx.stops or result.unanswered:
        return
    held = next((finding.message for finding in ctx.findings if finding.status == "held"), None)
    if fault := held or funnel.why_nobody_matches(result.courses, ctx.findings, as_of):
        raise DataError(fault)


def _read(staged: Staging, name: str, result: Rehearsal) -> None:
    """A source that cannot be read hides nothing of the others."""
    try:
        staged.read(name)
    except _FAULTS as error:
        result.errors.append(error)
        if isinstance(error, MissingColumnsError):
            result.questions += _ask_for_headers(staged.ctx.settings, name, error)
    else:
        result.columns[name] = staged.intakes[name].memory.columns


def _ask_for_headers(settings: Settings, name: str, error: MissingColumnsError) -> list[Question]:
    known = dict(getattr(settings.sources[name], "columns", ()))
    blanks = {column: BLANK for column in error.columns if column in known}
    text = f"Give the header of each of these columns in {error.file}."
    table, line = f"sources.{toml_key(name)}", toml_line("columns", blanks)
    return [Question("columns", text, table, (line,), name)] if blanks else []
