"""What surrounds every command that writes: the lock, the warehouse and the record."""

import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from pathlib import Path
from typing import TypeVar

import duckdb
import typer
from polars.exceptions import PanicException

from stillhere.flows.cluster import mapper
from stillhere.flows.config import load_settings
from stillhere.flows.dates import today, utc_now
from stillhere.flows.progress import Tracker, working
from stillhere.tasks.base.errors import SettingsError, StillhereError, sentence, storage_reason
from stillhere.tasks.base.files import keep_files_private
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.base.scratch import noted_in
from stillhere.tasks.base.version import code_version
from stillhere.tasks.context import Context
from stillhere.tasks.delivery.publish import Undelivered, publish
from stillhere.tasks.operations.maintenance import integrity
from stillhere.tasks.operations.runs import records, tables
from stillhere.tasks.operations.runs.records import RunRecord
from stillhere.tasks.settings import Settings
from stillhere.tasks.settings.section import suggestion
from stillhere.tasks.warehouse import Warehouse
from stillhere.tasks.warehouse.connections import is_damage
from stillhere.tasks.warehouse.lock import writer_lock

Result = TypeVar("Result")
# Runs a step, given its name and the results of the steps whose tables it reads. Prefect flows
# pass one that makes it a task.
Runner = Callable[[str, partial[Result], Sequence[object]], Result]
PATIENT_SECONDS = 12 * 3600


def require_warehouse(settings: Settings) -> None:
    integrity.refuse_if_lost(settings)
    if not settings.warehouse_file.exists():
        raise StillhereError(f"{settings.root} has no warehouse yet; do `stillhere run` first.")


def require_source(settings: Settings, name: str) -> None:
    if name not in settings.sources:
        raise SettingsError(f"{name} is not a source; {suggestion(name, list(settings.sources))}")


def directly(name: str, work: partial[Result], after: Sequence[object]) -> Result:
    return work()


@dataclass
class Steps:
    ctx: Context
    runner: Runner = directly
    seconds: dict[str, float] = field(default_factory=dict)

    def step(
        self,
        name: str,
        work: Callable[..., Result],
        *arguments: object,
        after: Sequence[object] = (),
    ) -> Result:
        """Do one named step. `after` has the results of the steps whose tables it reads."""
        start = time.perf_counter()
        try:
            with working(name):
                return self.runner(name, partial(work, *arguments), after)
        finally:
            seconds = self.seconds.get(name, 0) + time.perf_counter() - start
            self.seconds[name] = round(seconds, 3)


@dataclass(kw_only=True)
class Run(Steps):
    """Steps that are recorded, and end by publishing."""

    record: RunRecord
    tracker: Tracker
    # Raised as the run ends, so that a server that is down does not cost advisers their report.
    undelivered: Undelivered | None = None

    def publish(self, after: Sequence[object] = ()) -> object:
        """Record the run in the warehouse, and hand readers everything that it has committed."""
        held = {(f.course_id, f.as_of): f.message for f in self.ctx.findings if f.status == "held"}
        self.record.watermarks = tables.watermarks(self.ctx)
        self.record.finished_at = utc_now()
        self.record.status = "held" if held else "succeeded"
        if held:
            others = f" {len(held) - 1:,} more are held likewise." if len(held) > 1 else ""
            self.record.message = next(iter(held.values())) + others
        with self.ctx.db.transaction():
            tables.record_run(self.ctx, self.record)
        try:
            with self.ctx.db.checkpointing():
                return self.step("publish", publish, self.ctx.db, self.ctx.settings, after=after)
        except Undelivered as error:
            self.undelivered = error
            return None


@contextmanager
def open_run(
    settings: Settings,
    command: str,
    as_of: date | None = None,
    runner: Runner = directly,
    *,
    patient: bool = False,
    tracker: Tracker | None = None,
) -> Iterator[Run]:
    """Be the one writer. However the block ends, its record and the Data Docs say how."""
    keep_files_private()
    # Before the lock, which would make a folder where a volume should be.
    integrity.refuse_if_lost(settings)
    # The inner guard gives the record a fault's sentence; this one covers writing the record.
    with storage_faults(settings), writer_lock(settings, PATIENT_SECONDS if patient else None):
        started = utc_now()
        record = RunRecord(
            run_id=f"{started:%Y%m%dT%H%M%S%f}"[:-3] + f"-{secrets.token_hex(2)}",
            command=command,
            as_of=as_of,
            started_at=started,
            code_version=code_version(),
            settings_hash=settings.digest(),
        )
        records.close_abandoned(settings)
        records.write(settings, record)
        limit = settings.warehouse.memory_limit
        findings: list[Finding] = []
        try:
            with storage_faults(settings):
                # Going back to an older warehouse is just what a restore is for.
                if command != "restore":
                    integrity.verify(settings)
                with (
                    noted_in(settings.warehouse_dir),
                    Warehouse.open(settings.warehouse_file, memory_limit=limit) as db,
                    mapper(settings) as spread,
                ):
                    ctx = Context(
                        db, settings, spread, record.run_id, findings, today=today(settings)
                    )
                    ctx.progress = tracker = tracker or Tracker()
                    run = Run(ctx, runner, record.stage_seconds, record=record, tracker=tracker)
                    try:
                        yield run
                    finally:
                        ctx.aside.shutdown(cancel_futures=True)
                integrity.note_closed(settings)
            if run.undelivered:
                raise run.undelivered
        except BaseException as error:
            is_stopped = not isinstance(error, Exception | PanicException)
            record.status = "interrupted" if is_stopped else "failed"
            record.message = type(error).__name__ if is_stopped else sentence(error)
            record.finished_at = utc_now()
            # A full disk must not hide the error that it caused.
            with suppress(OSError):
                records.close(settings, record, findings)
            raise
        records.close(settings, record, findings)


@contextmanager
def session(config: Path, command: str) -> Iterator[Context]:
    """For a command that works on the warehouse as it is: one transaction, then publish."""
    settings = load_settings(config)
    require_warehouse(settings)
    with open_run(settings, command) as run:
        with run.ctx.db.transaction():
            yield run.ctx
        run.publish()


@contextmanager
def storage_faults(settings: Settings) -> Iterator[None]:
    try:
        yield
    except (
        OSError,
        duckdb.IOException,
        duckdb.TransactionException,
        duckdb.FatalException,
        duckdb.SerializationException,
    ) as error:
        if is_damage(error):
            raise StillhereError(
                f"{settings.warehouse_file} is damaged; the last good output stands. "
                f"{integrity.remedy(settings)}"
            ) from None
        raise StillhereError(
            f"The files under {settings.root} could not be read or written "
            f"({storage_reason(error)}). Check the disk's free space and the folder's permissions; "
            "the last good output stands."
        ) from None
    except duckdb.OutOfMemoryException:
        raise StillhereError(
            "DuckDB ran out of memory or of disk to spill to; raise memory_limit under [warehouse]."
        ) from None


@contextmanager
def sole_access(settings: Settings, *, verify: bool = True) -> Iterator[None]:
    """Hold the writer's lock with the warehouse closed, so that its file can be replaced."""
    keep_files_private()
    with storage_faults(settings), writer_lock(settings):
        if verify:
            integrity.verify(settings)
        yield


def confirm(question: str, *, yes: bool) -> None:
    """Ask with the lock released, or a question left on a screen would stop the nightly run."""
    if not yes:
        typer.confirm(f"{question} (--yes skips this question)", abort=True)


def record_and_publish(settings: Settings, command: str) -> None:
    with open_run(settings, command) as run:
        run.publish()
