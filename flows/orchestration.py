"""Prefect's flows and tasks, which keep the data out of its database and tell how a run went."""

import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass
from functools import partial, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from polars.exceptions import PanicException
from prefect import Flow, task
from prefect.artifacts import (
    create_progress_artifact,
    create_table_artifact,
    update_progress_artifact,
)
from prefect.blocks.core import Block
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas import FlowRun, State
from prefect.context import FlowRunContext
from prefect.exceptions import Abort
from prefect.utilities.annotations import quote

from stillhere.flows.config import load_settings
from stillhere.flows.console import console
from stillhere.flows.dates import utc_now
from stillhere.flows.prefect_server.connection import connected
from stillhere.flows.progress import Pace
from stillhere.flows.summary import CoursesHeld, headline, problem_lines
from stillhere.tasks.base import timeouts
from stillhere.tasks.base.errors import StillhereError, TransientError, sentence
from stillhere.tasks.context import Context
from stillhere.tasks.operations.runs.records import RunRecord

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
RETRY_SECONDS = [2.0, 15.0]
# The least time between two reports of a loop's progress.
PROGRESS_SECONDS = 5.0


class UnexpectedError(Exception):
    """What Prefect gets in place of another library's error, since it stores every error's text."""

    def __init__(self, original: BaseException) -> None:
        super().__init__(sentence(original))
        self.original = original


class _Done:
    """Stands for a step that leaves its result in the warehouse, as Prefect cannot follow None."""


class _ProjectFlow(Flow[Parameters, Result]):
    """Called, it finds a server, and then gives its function's outcome whatever becomes of that."""

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        config: Path = arguments[0] if arguments else keywords["config"]
        outcome = Future[Result]()

        def noting_the_outcome() -> Result:
            try:
                outcome.set_result(self.fn(*arguments, **keywords))
            except Exception as error:
                outcome.set_exception(error)
            if not server.answers():
                # The one error that Prefect lets pass without trying to tell its server.
                raise Abort
            return outcome.result()

        noted = copy(self)
        noted.fn = wraps(self.fn)(lambda *_, **__: noting_the_outcome())
        with _original_errors(), connected(load_settings(config)) as server:
            try:
                return Flow.__call__(noted, *arguments, **keywords)
            except (Abort, Exception) as error:
                if not outcome.done() or error is outcome.exception():
                    raise
            print(
                "Prefect's server stopped answering, so it does not show how this run ended and "
                "has notified nobody; the run itself is not affected.",
                file=sys.stderr,
            )
            return outcome.result()


def flow(name: str) -> Callable[[Callable[Parameters, Result]], Flow[Parameters, Result]]:
    """Make a flow of a function whose first parameter is the settings file."""
    return lambda function: _ProjectFlow(
        _with_own_errors(function),
        name=name,
        persist_result=False,
        on_completion=[_leave_summary, _log_run],
        on_cancellation=[_log_run],
        on_failure=[_leave_summary, _log_run, _notify],
        on_crashed=[_log_run, _notify],
    )


def as_task(name: str, work: partial[Result], after: Sequence[object] = ()) -> Result:
    """Run a step as a task.

    Prefect records which earlier step each argument came from. It neither hashes nor stores any
    argument or result, so no student reaches its database.
    """

    @wraps(work.func)
    def step(*arguments: Any, **keywords: Any) -> Any:
        result = work.func(*arguments, **keywords)
        return _Done() if result is None else result

    # Prefect would search each of a context's findings for futures, which at a large site is slow.
    given = [quote(each) if isinstance(each, Context) else each for each in work.args]
    with _original_errors():
        return task(
            name=name,
            cache_policy=NO_CACHE,
            persist_result=False,
            retries=len(RETRY_SECONDS),
            retry_delay_seconds=RETRY_SECONDS,
            retry_condition_fn=lambda task, task_run, state: isinstance(state.data, TransientError),
        )(_with_own_errors(step))(*given, wait_for=list(after))


@dataclass
class ProgressBar:
    """Given to a Tracker, it shows each long loop on the flow run's page."""

    pace: Pace | None = None
    artifact: Any = None
    told_at: float = 0

    def __call__(self, pace: Pace) -> None:
        if pace is not self.pace:
            self.pace, self.artifact, self.told_at = pace, None, 0
        is_due = pace.seconds - self.told_at >= PROGRESS_SECONDS
        if FlowRunContext.get() and (self.artifact if pace.done == pace.total else is_due):
            self.told_at = pace.seconds
            percent, text = 100 * pace.done / pace.total, f"{pace.label}: {pace}"
            send: Any = partial(create_progress_artifact, percent, description=text)
            if self.artifact:
                send = partial(update_progress_artifact, self.artifact, percent, text)
            # The work goes on whatever becomes of the server.
            with suppress(Exception):
                self.artifact = timeouts.within(2, send)


def _with_own_errors(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    @wraps(function)
    def guarded(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        # Prefect logs an error's causes too, hence `from None`.
        try:
            return function(*arguments, **keywords)
        except StillhereError as error:
            raise error from None
        except (Exception, PanicException) as error:
            raise UnexpectedError(error) from None

    return guarded


@contextmanager
def _original_errors() -> Iterator[None]:
    """Once it is past Prefect, the caller gets the real error, which it may know how to explain."""
    try:
        yield
    except UnexpectedError as error:
        raise error.original from error.original.__cause__


def conclude(record: RunRecord) -> RunRecord:
    """Fail the flow if any course was held."""
    if record.status == "held":
        raise CoursesHeld(record)
    return record


def _leave_summary(flow: Any, flow_run: FlowRun, state: State) -> None:
    """It is a hook, since a hook's failure is not the flow's."""
    outcome: Any = state.result(raise_on_failure=False)
    record = outcome.record if isinstance(outcome, CoursesHeld) else outcome
    if isinstance(record, RunRecord):
        rows = [("outcome", headline(record))]
        rows += [("finding", line) for line in problem_lines(record.problems)]
        rows += [(step, f"{seconds:.1f} s") for step, seconds in record.stage_seconds.items()]
        table = [{"what": what, "detail": detail} for what, detail in rows]
        create_table_artifact(table, key="stillhere-summary", description=f"Run {record.run_id}")


def _log_run(flow: Any, flow_run: FlowRun, state: State) -> None:
    """A hook that gives `serve` its line for each run. Other commands print their own summary."""
    if flow_run.deployment_id:
        outcome: Any = state.result() if state.is_completed() else state.message or ""
        if isinstance(outcome, RunRecord):
            outcome = f"{headline(outcome)} Run {outcome.run_id}."
        console.print(
            f"{utc_now():%Y-%m-%dT%H:%M:%SZ} {flow.name} {state.name}: {' '.join(outcome.split())}"
        )


def _notify(flow: Any, flow_run: FlowRun, state: State) -> None:
    """A hook for failed and crashed flows."""
    name = load_settings(Path(flow_run.parameters["config"])).schedule.notify_block
    if not name:
        return

    def send() -> None:
        block: Any = Block.load(name)
        block.notify(f"{state.message} See `stillhere status`.", subject=f"{flow.name} failed")

    try:
        timeouts.within(timeouts.ANSWER_SECONDS, send)
    except Exception as error:
        # Prefect would store the error's text, which may hold the webhook's secret address.
        print(
            f"Nobody was notified ({type(error).__name__}). Check that the block {name} is saved "
            "on this project's Prefect server, and that it works.",
            file=sys.stderr,
        )
