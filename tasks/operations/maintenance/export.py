"""Everything that is held about one student, as JSON and as a page that they can read."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import polars as pl
from jinja2 import Environment

from stillhere.tasks.advising.store import Store
from stillhere.tasks.base.files import write_text
from stillhere.tasks.delivery.report.students import directory
from stillhere.tasks.operations.maintenance import backups, erasure, web_store
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import schema

Row = dict[str, Any]
# Each kind of table, in the order in which a student would want them.
_PARTS = {
    "directory": "Your name and contact details, as the reports show them",
    "published": "What staff and analysts can see",
    "web": "Calls, concerns and messages, and who looked at your record",
    "history": "What was read from the university's systems",
    "main": "What was worked out from that",
    "cache": "The measures that the models were given",
}
_WEB = {
    "web.entries": "One row per call, concern, or turn of your switch for messages.",
    "web.looks": "One row per time that a member of staff opened your record. Times are in UTC.",
    "web.deliveries": "One row per message that was made ready for you.",
}


@dataclass(frozen=True)
class Table:
    store: str
    name: str
    description: str
    columns: dict[str, str]
    rows: list[Row]

    @property
    def part(self) -> str:
        return self.name.rpartition(".")[0] or "main"


def gather(settings: Settings, ids: pl.DataFrame) -> list[Table]:
    """A backup adds only the rows that no store before it has. Hold the writer's lock."""
    described = {each.name: each for each in schema.stored()}
    tables, seen = [], dict[str, list[Row]]()
    for store, name, rows in _stores(settings, ids):
        if earlier := seen.get(name):
            # An older format has fewer columns, and a backup has the web's as text.
            shared = sorted(rows[0].keys() & earlier[0].keys())
            known = {str([str(row.get(key)) for key in shared]) for row in earlier}
            rows = [row for row in rows if str([str(row[key]) for key in shared]) not in known]
        if rows:
            seen.setdefault(name, []).extend(rows)
            own = described.get(name)
            meanings = {column: own.columns.get(column, "") if own else "" for column in rows[0]}
            about = own.description if own else _WEB.get(name, "")
            tables.append(Table(store, name, about, meanings, rows))
    return tables


def _stores(settings: Settings, ids: pl.DataFrame) -> Iterator[tuple[str, str, list[Row]]]:
    def place(path: Path) -> str:
        return str(path.relative_to(settings.root))

    def in_file(path: Path) -> Iterator[tuple[str, str, list[Row]]]:
        for name, rows in erasure.rows_of(path, ids).items():
            yield place(path), name, sorted(rows, key=lambda row: list(map(str, row.values())))

    live = list(in_file(settings.warehouse_file))
    own = {row["student_id"] for _, _, rows in live for row in rows if row.get("student_id")}
    if details := directory.of_one(settings, own):
        yield "reports", "directory.details", details
    yield from live
    for name, rows in Store(settings.web_store).rows_of(web_store.holds(settings, ids)).items():
        yield place(settings.web_store), f"web.{name}", rows
    damaged = backups.damaged(settings)
    for path in reversed(backups.kept(settings)):
        if path not in damaged:
            yield from in_file(path)


def write(settings: Settings, ids: pl.DataFrame, tables: list[Table], now: datetime) -> Path:
    """Give the page, which has data.json beside it. `forget` deletes both."""
    digest = min(ids.filter(pl.col("source").is_null())["digest"])
    folder = settings.requests_dir / erasure.request_name(digest)
    own = sorted({row["student_id"] for it in tables for row in it.rows if row.get("student_id")})
    whole = {"student_ids": own, "written_at": now, "tables": list(map(asdict, tables))}
    text = json.dumps(whole, default=str)
    # Python would write NaN, which is not JSON.
    plain = json.loads(text, parse_constant=lambda _: None)
    write_text(folder / "data.json", json.dumps(plain, indent=1, ensure_ascii=False))
    environment = Environment(autoescape=True, trim_blocks=True)
    environment.filters["cell"] = _cell
    template = Path(__file__).with_name("export.html").read_text(encoding="utf-8")
    page = environment.from_string(template).render(ids=own, now=now, tables=tables, parts=_PARTS)
    write_text(folder / "index.html", page)
    return folder / "index.html"


def _cell(value: object, column: str) -> str:
    if isinstance(value, int) and column.endswith("_at") and 0 < value < 2**33:
        return f"{datetime.fromtimestamp(value, UTC):%Y-%m-%d %H:%M:%S} UTC"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.4g}"
    if isinstance(value, list):
        return "; ".join(_cell(each, "") for each in value)
    return "" if value is None else str(value)
