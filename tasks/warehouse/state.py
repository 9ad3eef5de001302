"""Small things remembered between runs, such as each source's watermark."""

import json
from typing import Any

import polars as pl

from stillhere.tasks.warehouse.database import Warehouse


def recall(db: Warehouse, key: str, default: Any = None) -> Any:
    values = db.query("warehouse/state", key=key)["value"]
    return json.loads(values[0]) if len(values) else default


def remember(db: Warehouse, key: str, value: Any) -> None:
    row = pl.DataFrame({"key": key, "value": json.dumps(value, sort_keys=True)})
    db.replace("state", row, row.select("key"))
