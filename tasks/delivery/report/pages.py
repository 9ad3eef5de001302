"""Turning templates into pages, and the ways in which figures are worded on them."""

from collections.abc import Callable, Iterable
from datetime import date
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import polars as pl
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from stillhere.tasks.base.findings import name_some

HERE = Path(__file__).parent
BOKEH = ["bokeh/server/static/js/bokeh.min.js", "bokeh/server/static/js/bokeh-api.min.js"]
SCRIPTS = [
    *("words", "pictures", "tables", "contacts", "server", "recording", "follow_up"),
    *("filters", "students", "student", "page"),
]


def write_assets(folder: Path) -> None:
    """The files that pages need beside them. From disk, a script cannot import another."""
    bokeh = [Path(str(distribution("bokeh").locate_file(name))) for name in BOKEH]
    parts = {
        "report.css": [HERE / "assets/report.css"],
        "report.js": [HERE / f"assets/{name}.js" for name in SCRIPTS],
        "charts.js": [*bokeh, HERE / "assets/charts.js"],
    }
    for name, files in parts.items():
        (folder / name).write_bytes(b";\n".join(file.read_bytes() for file in files))


def write_page(path: Path, template: str, /, **values: Any) -> None:
    path.write_text(_environment().get_template(template).render(values), encoding="utf-8")


def records(rows: pl.DataFrame) -> list[SimpleNamespace]:
    """Rows for a template, which finds an attribute several times faster than a key."""
    return [SimpleNamespace(**row) for row in rows.iter_rows(named=True)]


def percent(share: float | None) -> str:
    """A probability in whole percent, which never claims to be certain."""
    if share is None:
        return "–"
    return "<1%" if share < 0.005 else ">99%" if share >= 0.995 else f"{share:.0%}"


def between(low: float | None, high: float | None) -> str:
    """An interval in whole percent, or nothing if its ends round alike."""
    if low is None or high is None or round(100 * low) == round(100 * high):
        return ""
    return f"{100 * low:.0f}–{high:.0%}"


def number(value: float | None, places: int = 0) -> str:
    return "–" if value is None else f"{value:z,.{places}f}".replace("-", "−")


def counted(value: int, noun: str) -> str:
    return f"{value:,} {noun}{'' if value == 1 else 's'}"


@cache
def day(value: date) -> str:
    return f"{value.day} {value:%b}"


def full_day(value: date) -> str:
    return f"{value:%A} {value.day} {value:%B %Y}"


def series(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def sort_key(value: float | date | None) -> float | str:
    """What tables.js sorts a cell by."""
    if value is None:
        return ""
    return value.toordinal() if isinstance(value, date) else round(value, 4)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    wordings: list[Callable[..., Any]]
    wordings = [percent, between, name_some, number, counted, day, full_day, series, sort_key]
    environment.filters |= {wording.__name__: wording for wording in wordings}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
