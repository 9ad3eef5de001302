"""A user's query as a table, from which only some rows can then be asked for."""

import re
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler

# Quoted text, a quoted name, a comment, a bracket or a word, as SQL Server writes them.
_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|\[(?:[^\]]|\]\])*\]|--.*|/\*(?s:.*?)\*/|[()]|[\w@#$]+""")


class _AfterWith(sa.Select):
    """A statement that starts with a WITH clause of the user's."""

    inherit_cache = False
    opening: sa.TextClause


@compiles(_AfterWith)
def _compile(statement: _AfterWith, compiler: SQLCompiler, **options: Any) -> str:
    return compiler.process(statement.opening) + compiler.visit_select(statement, **options)


def rows_of(query: sa.TextClause, dialect: sa.Dialect) -> sa.Select:
    """SQL Server allows a subquery neither WITH, which so goes first, nor a needless ORDER BY."""
    rows = sa.select(sa.text("*"))
    if dialect.name == "mssql":
        text, places = query.text, dict[str, int]()
        for word, place in _outermost_words(text):
            places.setdefault(word, place)
        start = places.get("select", 0) if next(iter(places), None) == "with" else 0
        end = None if places.keys() & {"top", "offset"} else places.get("order")
        rows = _AfterWith(sa.text("*"))
        rows.opening, query = sa.text(text[:start]), sa.text(text[start:end])
    return rows.select_from(query.columns().subquery("events"))


def _outermost_words(text: str) -> Iterator[tuple[str, int]]:
    depth = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] == "(") - (token[0] == ")")
        if not depth and token[0].isalpha():
            yield token[0].lower(), token.start()
