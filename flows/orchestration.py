"""Prefect's flows and tasks, set up to keep the data out of its database."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from polars.exceptions import PanicException
from prefect import Flow, task
from prefect.cache_policies import NO_CACHE

from stillhere.flows.config import load_settings
from stillhere.flows.outcome import log_run, notify
from stillhere.flows.prefect_server.connection import connected
from stillhere.tasks.base.errors import StillhereError, TransientError, sentence

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
RETRY_SECONDS = [2.0, 15.0]


class UnexpectedError(Exception):
    """What Prefect gets in place of another library's error, since it stores every error's text."""

    def __init__(self, original: BaseException) -> None:
        super().__init__(sentence(original))
        self.original = original


class _Done:
    """Stands for a step that leaves its result in the warehouse, as Prefect cannot follow None."""


class _ProjectFlow(Flow[Parameters, Result]):
    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        config: Path = arguments[0] if arguments else keywords["config"]
        with connected(load_settings(config)), _original_errors():
            return super().__call__(*arguments, **keywords)


def flow(name: str) -> Callable[[Callable[Parameters, Result]], Flow[Parameters, Result]]:
    """Make a flow of a function whose first parameter is the settings file."""
    return lambda function: _ProjectFlow(
        _with_own_errors(function),
        name=name,
        persist_result=False,
        on_completion=[log_run],
        on_cancellation=[log_run],
        on_failure=[log_run, notify],
        on_crashed=[log_run, notify],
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

    with _original_errors():
        return task(
            name=name,
            cache_policy=NO_CACHE,
            persist_result=False,
            retries=len(RETRY_SECONDS),
            retry_delay_seconds=RETRY_SECONDS,
            retry_condition_fn=lambda task, task_run, state: isinstance(state.data, TransientError),
        )(_with_own_errors(step))(*work.args, wait_for=list(after))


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
