"""How far a long command has got and the time that it has left, for whoever is watching."""

import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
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
    done: float = 0
    began: float = field(default_factory=lambda: time.monotonic())
    ends: float | None = None

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.began

    def reach(self, done: float) -> None:
        self.done = done
        self.ends = self.began + self.seconds * self.total / self.done

    def __str__(self) -> str:
        if self.done == self.total:
            return "done"
        if self.ends is None:
            return "working out the time left"
        if (left := math.ceil(self.ends - time.monotonic())) <= 0:
            return f"{self.done / self.total:.0%}, and taking longer than expected"
        amount = f"{left / 60:.0f} min" if left >= 100 else f"{left:.0f} s"
        return f"{self.done / self.total:.0%}, about {amount} left"


@dataclass
class Tracker:
    """Shows each loop in a terminal. `tell` hears of each advance of the outermost one."""

    tell: Callable[[Pace], None] = lambda _: None
    # The loops under way, the outermost first, each with what moves its bar.
    _loops: list[tuple[Pace, Callable[..., None]]] = field(default_factory=list)

    def __call__(self, items: Sequence[Item], label: str, least: int = 2) -> Iterator[Item]:
        """One item has no progress to show, unless it says when it is `partway`."""
        if len(items) < least:
            yield from items
            return
        pace = Pace(label, len(items))
        columns = TextColumn(label), BarColumn(), TextColumn("{task.fields[pace]}")
        with Progress(*columns, console=_STDERR, transient=True, disable=not _watched()) as bar:
            task = bar.add_task(label, total=len(items), pace=pace)
            self._loops.append(loop := (pace, partial(bar.update, task)))
            try:
                for done, item in enumerate(items, 1):
                    yield item
                    self._reach(*loop, done)
            finally:
                self._loops.remove(loop)

    def partway(self, share: float) -> None:
        """This share of the current item of any outermost loop is done."""
        for pace, move in self._loops[:1]:
            self._reach(pace, move, int(pace.done) + share)

    def _reach(self, pace: Pace, move: Callable[..., None], done: float) -> None:
        pace.reach(done)
        move(completed=done)
        if pace is self._loops[0][0]:
            self.tell(pace)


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
