"""The published tables as a dbt source."""

from typing import Any

import yaml

from stillhere.tasks.delivery.publish.tables import Table, published_tables
from stillhere.tasks.warehouse import Warehouse, schema

# The other tables rightly stand still between terms, but a good run is recorded every night.
_FRESHNESS = {
    "loaded_at_field": "finished_at",
    "freshness": {
        "warn_after": {"count": 26, "period": "hour"},
        "error_after": {"count": 50, "period": "hour"},
        "filter": "command = 'run' and status in ('succeeded', 'held')",
    },
}


def sources_yml(schema_name: str, database: str | None) -> str:
    keys = {definition.name: definition.key for definition in schema.in_layer("published")}
    with Warehouse.in_memory() as db:
        tables = [_table(table, keys[f"published.{table.name}"]) for table in published_tables(db)]
    source = {
        "name": "stillhere",
        "description": "Who is still taking part, who may fail, and whom to contact.",
        **({"database": database} if database else {}),
        "schema": schema_name,
        "tables": tables,
    }
    return yaml.safe_dump({"version": 2, "sources": [source]}, sort_keys=False, width=100)


def _table(table: Table, key: tuple[str, ...]) -> dict[str, Any]:
    # dbt's own test takes one expression, and most warehouses have concat.
    unique = key[0] if len(key) == 1 else "concat({})".format(", '|', ".join(key))
    test = {"name": f"stillhere_{table.name}_key", "arguments": {"column_name": unique}}
    return {
        "name": table.name,
        "description": table.comment,
        "config": {"meta": {"key": list(key)}} | (_FRESHNESS if table.name == "runs" else {}),
        "data_tests": [{"unique": test}],
        "columns": [
            {"name": column.name, "data_type": column.type, "description": column.comment}
            for column in table.columns
        ],
    }
