"""Comparing what was built night by night with what one whole build gives."""

from dataclasses import replace

from stillhere.tasks.core.build import build
from stillhere.tasks.delivery import facts
from stillhere.tasks.ingest.history import Arrivals
from stillhere.tasks.warehouse import schema
from stillhere.tasks.warehouse.state import recall

FACTS = [
    "courses",
    "student_ids",
    "daily_activity",
    "enrolment_history",
    "deadlines",
    "student_work",
]
# Protected attributes come straight from a source, and source_days outlives pruned events.
KEPT = {"protected_attributes", "source_days", "source_signals"}
CORE = [table.name for table in schema.in_layer("core") if table.kind == "TABLE"]
TABLES = [*CORE, *(f"published.{name}" for name in FACTS)]


def assert_as_if_rebuilt(ctx, as_of):
    """The core tables, their findings and the published facts. It leaves the warehouse as it is."""
    ctx, connection = replace(ctx, findings=[]), ctx.db.connection
    connection.begin()
    try:
        found = _contents(ctx, as_of)
        connection.execute("DELETE FROM ledger")
        for table in set(TABLES) - KEPT:
            connection.execute(f"DELETE FROM {table}")
        build(ctx, Arrivals(False, {}))
        for name, expected in _contents(ctx, as_of).items():
            assert found[name] == expected, f"{name} as of {as_of}"
    finally:
        connection.rollback()


def _contents(ctx, as_of):
    facts.refresh(ctx, as_of)
    execute = ctx.db.connection.execute
    tables = {table: execute(f"FROM {table} ORDER BY ALL").fetchall() for table in TABLES}
    # The rows under no course stand for what an upgrade or a deletion took away.
    tables["fact_digests"] = [row for row in tables["fact_digests"] if row[0]]
    return tables | {"findings": recall(ctx.db, "core_findings")}
