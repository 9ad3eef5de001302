"""How far a long command has got and the time that it has left, for whoever is watching."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

Item = TypeVar("Item")
# One console, so that a step's spinner and a loop's bar can be shown together.
_STDERR = Console(stderr=True, markup=False)


@dataclass
class Pace:
    """A loop under way. It expects the items to come to take as long as those that are done."""

    label: str
    total: int
    done: int = 0
    began: float = field(default_factory=lambda: time.monotonic())
    ends: float | None = None

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.began

    def advance(self) -> None:
        self.done += 1
        self.ends = self.began + self.seconds * self.total / self.done

    def __str__(self) -> str:
        if self.done == self.total:
            return "done"
        if self.ends is None:
            return "working out the time left"
        left = max(self.ends - time.monotonic(), 1)
        amount = f"{left / 60:.0f} min" if left >= 100 else f"{left:.0f} s"
        return f"{self.done / self.total:.0%}, about {amount} left"


@dataclass
class Tracker:
    """Shows each loop in a terminal. `tell` hears of every item of the outermost one."""

    tell: Callable[[Pace], None] = lambda _: None
    _depth: int = 0

    def __call__(self, items: Sequence[Item], label: str) -> Iterator[Item]:
        # One item has no progress to show, and its step has a spinner.
        if len(items) < 2:
            yield from items
            return
        pace = Pace(label, len(items))
        columns = TextColumn(label), BarColumn(), TextColumn("{task.fields[pace]}")
        self._depth += 1
        try:
            with Progress(*columns, console=_STDERR, transient=True, disable=not _watched()) as bar:
                task = bar.add_task(label, total=len(items), pace=pace)
                for item in items:
                    yield item
                    pace.advance()
                    bar.advance(task)
                    if self._depth == 1:
                        self.tell(pace)
        finally:
            self._depth -= 1


@contextmanager
def working(label: str) -> Iterator[None]:
    """Show what is being done."""
    if not _watched():
        yield
        return
    with _STDERR.status(f"{label}…"):
        yield


def _watched() -> bool:
    return sys.stderr.isatty()
