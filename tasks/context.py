"""What every step is given: the warehouse, the settings, and ways to spread work and to report."""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from queue import SimpleQueue
from typing import Any, Protocol, TypeVar, cast

from joblib import Parallel, cpu_count, delayed

from stillhere.tasks.base import timeouts
from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.base.processes import at_exit, end_with
from stillhere.tasks.base.questions import Question
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import Warehouse, results
from stillhere.tasks.warehouse.ledger import Ledger

Item = TypeVar("Item")
Result = TypeVar("Result")
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], list[Any]]


class Progress(Protocol):
    def __call__(self, items: Sequence[Item], label: str, /) -> Iterable[Item]:
        """Iterate, and show how far it has got and the time left to anyone who is watching."""


_BATCHES, _ROUND = 16, 192
# Small jobs mostly hold Python's lock. This many repay the seconds that processes take to start.
_WORTH_PROCESSES = 120
_MOST_PROCESSES = 8


def map_in_threads(function: Callable[[Any], Result], batches: Iterable[Any]) -> list[Result]:
    """Apply a function to each batch on this machine's cores, keeping the order.

    Each begins as soon as it is given, so a generator can read the next from the warehouse.
    """
    with ThreadPoolExecutor(cpu_count()) as pool:
        return list(pool.map(function, batches))


def map_in_processes(function: Callable[[Any], Any], batches: Iterable[Any]) -> list[Any]:
    """The same in worker processes, which stay for the next call."""
    if cpu_count() == 1:
        return map_in_threads(function, batches)
    workers = Parallel(
        min(cpu_count(), _MOST_PROCESSES),
        max_nbytes=None,
        timeout=timeouts.WORK_SECONDS,
        idle_worker_timeout=10,
        initializer=end_with,
        initargs=(os.getpid(),),
    )
    try:
        return workers(delayed(function)(batch) for batch in batches)
    except (multiprocessing.TimeoutError, BrokenProcessPool):
        raise StillhereError(
            "A process that fits models has ended or stopped answering. Check that the machine has "
            "enough memory, and run again."
        ) from None
    finally:
        # This comes before joblib's own hook, which would wait for a stopped worker for ever.
        at_exit(_kill_workers)


def _kill_workers() -> None:
    for child in multiprocessing.active_children():
        if child.name.startswith("LokyProcess"):
            os.kill(cast(int, child.pid), signal.SIGKILL)


@dataclass
class Context:
    db: Warehouse
    settings: Settings
    # The function may run on another machine, so it is top-level and pure, and a batch is arrays.
    map: Mapper = map_in_threads
    run_id: str = "unrecorded"
    findings: list[Finding] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    # What the gate on meaning has against the rows.
    stops: list[str] = field(default_factory=list)
    # In a rehearsal neither stops the work, so that all can be shown at once.
    gathers_questions: bool = False
    # The real date, whatever date is being scored. Nothing can have happened after it.
    today: date | None = None
    progress: Progress = lambda items, _: items
    # For work that a later step needs. It uses the core that the steps between leave idle.
    aside: Executor = field(default_factory=lambda: ThreadPoolExecutor(1))

    def report(self, finding: Finding) -> None:
        self.findings.append(finding)

    def ask(self, question: Question) -> None:
        """One that does not stop the run is a warning too."""
        self.questions.append(question)
        if not question.stops:
            about = question.source, question.course_id, question.rows
            self.report(Finding(question.check_name, "warning", question.message, *about))

    def ledger(self, result: results.Result) -> Ledger:
        return Ledger(self.db, result, self.settings)

    def each(
        self, work: Callable[[Item], Result], items: Sequence[Item], label: str
    ) -> list[Result]:
        """As `map`, for many small jobs: they are dealt out into batches, in rounds that show."""
        is_large = self.map is map_in_threads and len(items) >= _WORTH_PROCESSES
        spread = map_in_processes if is_large else self.map
        rounds = [items[first : first + _ROUND] for first in range(0, len(items), _ROUND)]
        batch = partial(_do_batch, work)
        return [r for some in self.progress(rounds, label) for r in _dealt_out(spread, batch, some)]

    def in_batches(
        self, work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]
    ) -> list[Result]:
        """As `each`, for compiled work that takes many jobs at once, and so needs no processes."""
        return _dealt_out(self.map, work, items)

    def read_each(
        self, read: Callable[["Context", Item], Result], items: Sequence[Item]
    ) -> Generator[Result, None, None]:
        """Query the warehouse for several dates at once, since a small query takes one core.

        `read` must write nothing. With several items, it sees only what has been committed, and
        keeps a few ahead of the caller, who must close it or take all that it gives.
        """
        if len(items) < 2:
            yield from (read(self, item) for item in items)
            return
        with ExitStack() as opened:
            free = SimpleQueue[Warehouse]()
            for _ in range(min(cpu_count(), len(items))):
                free.put(opened.enter_context(type(self.db)(self.db.connection.cursor())))

            def apart(item: Item) -> tuple[Result, list[Finding]]:
                own = replace(self, db=free.get(), findings=[])
                try:
                    return read(own, item), own.findings
                finally:
                    free.put(own.db)

            pool = ThreadPoolExecutor(free.qsize())
            opened.callback(pool.shutdown, cancel_futures=True)
            begun = deque[Future[tuple[Result, list[Finding]]]]()
            for number in range(len(items)):
                for item in items[number + len(begun) : number + _BATCHES]:
                    begun.append(pool.submit(apart, item))
                result, findings = begun.popleft().result()
                self.findings += findings
                yield result


def _dealt_out(
    spread: Mapper, work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]
) -> list[Result]:
    done = spread(work, [items[first::_BATCHES] for first in range(min(_BATCHES, len(items)))])
    return [done[n % _BATCHES][n // _BATCHES] for n in range(len(items))]


def _do_batch(work: Callable[[Item], Result], batch: Sequence[Item]) -> list[Result]:
    return [work(item) for item in batch]
