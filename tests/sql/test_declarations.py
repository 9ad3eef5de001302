"""Each query's line `-- Takes:` against what DuckDB's parser finds in it."""

import json
import re
from datetime import date

import duckdb
import pytest
from duckdb import StatementType

from stillhere import sql
from stillhere.tasks.warehouse import Warehouse, schema

# Definitions of tables, and what runs on other servers.
NOT_QUERIES = ("schema/", "migrations/", "publish/postgres/", "web/")
QUERIES = [
    name
    for file in sorted(sql.FOLDER.rglob("*.sql"))
    if not (name := str(file.relative_to(sql.FOLDER).with_suffix(""))).startswith(NOT_QUERIES)
]
STORED = {table.name for table in schema.definitions()} | {"staged.all_rows", "reject_errors"}
# These open the published file, whose tables have no schema.
READ_PUBLISHED = "report/"
VARIABLE = re.compile(r"getvariable\('(\w+)")
BLANK = re.compile(r"\{[a-z_]+\}")
# DuckDB gives the tree of a query only, so what comes before one is cut off.
BEFORE_QUERY = re.compile(
    r"CREATE (?:OR REPLACE )?TEMP (?:TABLE|VIEW) (\w+) AS\s|SET VARIABLE (\w+) ="
)
HAVE_TREES = {
    StatementType.SELECT,
    StatementType.INSERT,
    StatementType.UPDATE,
    StatementType.DELETE,
}


def tables_in(node, ctes=frozenset()):
    """The tables that a tree names, other than its own CTEs."""
    if isinstance(node, list):
        return set().union(*(tables_in(each, ctes) for each in node))
    if not isinstance(node, dict):
        return set()
    if node.get("type") == "BASE_TABLE":
        return {".".join(node["qualified_name"]["path"])} - ctes
    found, ctes = set(), ctes | {node.get("cte_name")}
    for cte in node.pop("cte_map", {}).get("map", []):
        found |= tables_in(cte["value"], ctes)
        ctes |= {cte["key"]}
    return found | tables_in(list(node.values()), ctes)


def used_by(connection, name):
    """What a file reads and has not made itself: tables, parameters, blanks and variables."""
    used, made, variables = set(BLANK.findall(sql.read(name))), set(), set()
    for statement in connection.extract_statements(BLANK.sub("blank", sql.read(name))):
        used |= {f"${parameter}" for parameter in statement.named_parameters}
        text = statement.query.rstrip("; \n")
        used |= {f"variable {each}" for each in set(VARIABLE.findall(text)) - variables}
        if statement.type == StatementType.DROP:
            made.discard(text.split()[-1])
        if before := BEFORE_QUERY.search(text):
            text = ("" if before[1] else "SELECT") + text[before.end() :]
        elif statement.type == StatementType.MERGE_INTO:
            text = "FROM " + re.search(r"^USING (\w+)", text, re.MULTILINE)[1]
        elif statement.type not in HAVE_TREES:
            continue
        query = f"WITH statement AS ({text}\n) SELECT 1"
        [(tree,)] = connection.execute("SELECT json_serialize_sql(?)", [query]).fetchall()
        used |= tables_in(json.loads(tree)["statements"]) - made
        if before:
            (made if before[1] else variables).add(before[1] or before[2])
    assert not made, f"{name} leaves temporary tables behind"
    return {each for each in used if "blank" not in each}


def test_each_query_declares_what_it_uses_and_nothing_else():
    wrong = {}
    with duckdb.connect() as connection:
        for name in QUERIES:
            stored = STORED
            if name.startswith(READ_PUBLISHED):
                stored = {table.removeprefix("published.") for table in STORED}
            used, declared = used_by(connection, name), set(sql.takes(name).values())
            # A stored table would hide an input of the same name.
            if difference := (used - stored) ^ declared:
                wrong[name] = difference
    assert len(QUERIES) > 100
    assert wrong == {}


@pytest.mark.parametrize("inputs", [{}, {"as_of": date(2024, 3, 1), "course_id": "C"}])
def test_a_missing_or_undeclared_input_is_refused(inputs):
    with Warehouse(duckdb.connect()) as db, pytest.raises(TypeError, match=r"takes \['as_of'\]"):
        db.query("features/running_courses", **inputs)
