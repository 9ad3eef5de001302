"""What every stage is given: the warehouse, the settings, and ways to spread work and to report."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

from rich.progress import track

from stillhere.tasks.findings import Finding
from stillhere.tasks.progress import STDERR
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import Warehouse

Item = TypeVar("Item")
Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], list[Any]]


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

    def progress(self, items: Sequence[Item], label: str) -> Iterable[Item]:
        """Iterate, with a progress bar if someone is watching."""
        return track(
            items,
            description=label,
            console=STDERR,
            transient=True,
            disable=not sys.stderr.isatty(),
        )
