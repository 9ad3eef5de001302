"""Writes the manual's reference pages from the descriptions in the code: `make docs`."""

import json
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name

import typer
from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from stillhere.flows.cli import app
from stillhere.tasks.settings import Settings
from stillhere.tasks.settings.calendar import Calendar
from stillhere.tasks.sources import KINDS
from stillhere.tasks.warehouse import Warehouse

FOLDER = Path(__file__).parent / "reference"
# Everything below this line of a page is rewritten.
MARK = "<!-- The rest of this page is written by `make docs`. -->\n"
COLUMNS = """
SELECT table_name, column_name, data_type, comment FROM duckdb_columns()
WHERE schema_name = 'published' ORDER BY table_name, column_index
"""
TABLES = """
SELECT table_name, comment FROM duckdb_tables() WHERE schema_name = 'published'
UNION ALL SELECT view_name, comment FROM duckdb_views() WHERE schema_name = 'published'
ORDER BY table_name NOT LIKE '%_scores', table_name
"""


def sections() -> Iterator[tuple[str, type[BaseModel]]]:
    for name, field in Settings.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield name, type(field.default)


def default_of(field: FieldInfo) -> str | None:
    """A setting's default as TOML, if it has one."""
    value = None if field.is_required() else field.get_default(call_default_factory=True)
    return None if value is None else json.dumps(to_jsonable_python(value), ensure_ascii=False)


def _row(*cells: object) -> str:
    return "| " + " | ".join(str(cell).replace("|", "\\|") for cell in cells) + " |"


def _keys(model: type[BaseModel], skip: tuple[str, ...] = (), prefix: str = "") -> Iterator[str]:
    if not prefix:
        yield from [_row("Key", "Default", "Meaning"), _row(*["---"] * 3)]
    for key, field in model.model_fields.items():
        if key in skip:
            continue
        if isinstance(field.default, BaseModel):
            yield _row(f"`{key}`", "", field.description)
            yield from _keys(type(field.default), prefix=f"{key}.")
        else:
            default = default_of(field)
            shown = "required" if field.is_required() else f"`{default}`" if default else ""
            yield _row(f"`{prefix}{key}`", shown, field.description)


def settings() -> Iterator[str]:
    tables = ("sources", "terms", "courses", *dict(sections()))
    yield from ["", "## At the top of the file", "", *_keys(Settings, tables)]
    for reader in dict.fromkeys(KINDS.values()):
        kinds = [f'`kind = "{kind}"`' for kind in KINDS if KINDS[kind] == reader]
        heading = f"## `[sources.NAME]` with {' or '.join(kinds)}"
        yield from ["", heading, "", *_keys(resolve_name(reader), ("kind",))]
    yield from ["", "## `[terms.NAME]` and `[courses.ID]`", "", *_keys(Calendar)]
    for name, section in sections():
        yield from ["", f"## `[{name}]`", "", *_keys(section)]


def data_dictionary() -> Iterator[str]:
    with Warehouse.in_memory() as db:
        tables, columns = (db.connection.sql(query).fetchall() for query in (TABLES, COLUMNS))
    of_scores = {name: text for table, name, _, text in columns if table == "student_scores"}
    for table, comment in tables:
        description, _, key = comment.removesuffix(".").rpartition(" Key: ")
        key_columns = ", ".join(f"`{column}`" for column in key.split(", "))
        yield from ["", f"## `{table}`", "", description, "", f"Key: {key_columns}.", ""]
        yield from [_row("Column", "Type", "Meaning"), _row(*["---"] * 3)]
        for owner, name, kind, text in columns:
            if owner == table and (text or name not in of_scores):
                yield _row(f"`{name}`", kind, text)


def commands() -> Iterator[str]:
    for name, command in typer.main.get_group(app).commands.items():
        context = typer.Context(command, info_name=f"stillhere {name}", terminal_width=100)
        yield from ["", f"## `{name}`", "", "```text", command.get_help(context), "```"]


def pages() -> dict[Path, str]:
    made = {
        "commands.md": commands(),
        "settings.md": settings(),
        "data-dictionary.md": data_dictionary(),
    }
    return {
        FOLDER / name: (FOLDER / name).read_text(encoding="utf-8").partition(MARK)[0]
        + MARK
        + "\n".join(lines)
        + "\n"
        for name, lines in made.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
