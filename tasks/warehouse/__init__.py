"""The DuckDB file that holds all history, the core tables and the rows to publish."""

from stillhere.tasks.warehouse.database import Warehouse

__all__ = ["Warehouse"]
