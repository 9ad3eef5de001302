"""What every stage is given: the warehouse, the settings, and ways to spread work and to report."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from rich.progress import track

from stillhere.tasks.findings import Finding
from stillhere.tasks.progress import STDERR
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import Warehouse

Item = TypeVar("Item")
Result = TypeVar("Result")
Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], list[Any]]

_BATCHES = 16


def map_in_threads(function: Callable[[Any], Any], batches: Sequence[Any]) -> list[Any]:
    """Apply a function to each batch on this machine's cores, keeping the order."""
    if len(batches) <= 1:
        return [function(batch) for batch in batches]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(function, batches))


@dataclass
class Context:
    db: Warehouse
    settings: Settings
    # The function may run on another machine, so it is top-level and pure, and a batch is arrays.
    map: Mapper = map_in_threads
    run_id: str = "unrecorded"
    findings: list[Finding] = field(default_factory=list)

    def report(self, finding: Finding) -> None:
        self.findings.append(finding)

    def each(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """As `map`, for many small jobs: they are dealt out into a few batches."""
        batches = [items[first::_BATCHES] for first in range(min(_BATCHES, len(items)))]
        done = self.map(partial(_do_batch, work), batches)
        return [done[n % _BATCHES][n // _BATCHES] for n in range(len(items))]

    def progress(self, items: Sequence[Item], label: str) -> Iterable[Item]:
        """Iterate, with a progress bar if someone is watching."""
        return track(
            items,
            description=label,
            console=STDERR,
            transient=True,
            disable=not sys.stderr.isatty(),
        )


def _do_batch(work: Callable[[Item], Result], batch: Sequence[Item]) -> list[Result]:
    return [work(item) for item in batch]
