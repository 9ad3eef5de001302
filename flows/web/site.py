"""What the routes share: the newest report, the staff, the store, and how they refuse."""

import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar

from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from stillhere.tasks.advising import pages
from stillhere.tasks.advising.store import Store
from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.settings import Settings

T = TypeVar("T")


class Refusal(Exception):
    """Its sentence is shown to the visitor."""

    def __init__(self, status: int, sentence: str) -> None:
        super().__init__(sentence)
        self.status = status


@dataclass
class Watched(Generic[T]):
    """What is read from a file, read again whenever that changes. A bad file gives nothing."""

    path: Path
    read: Callable[[], T]
    # What a visitor is told while it is bad.
    apology: str
    _lock: threading.Lock = field(default_factory=threading.Lock)
    _stamp: object = None
    _value: T | None = None

    def get(self) -> T:
        with self._lock:
            try:
                found = self.path.stat()
                stamp: object = found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
            except OSError:
                stamp = "missing"
            if stamp != self._stamp:
                self._value = None
                try:
                    self._value = self.read()
                except StillhereError as error:
                    print(error, file=sys.stderr, flush=True)
                self._stamp = stamp
            if self._value is None:
                raise Refusal(503, self.apology)
            return self._value


class Site:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = Store(settings.web_store)
        self.report = Watched(
            settings.reports_dir / pages.LATEST / pages.FILE_NAME,
            lambda: pages.newest(settings.reports_dir),
            "There is no report just now. Reload in a minute, or tell whoever runs stillhere.",
        )


def message(title: str, text: str = "", status: int = 200, **values: Any) -> HTMLResponse:
    """A page of a few words, perhaps with `groups` of links."""
    return page("message.html", status, title=title, text=text, **{"groups": {}} | values)


def page(template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    return HTMLResponse(_environment().get_template(template).render(values), status)


@cache
def _environment() -> Environment:
    loader = FileSystemLoader(Path(__file__).parent / "templates")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters["day"] = lambda day, form="%a %-d %b": day.strftime(form)
    return environment
