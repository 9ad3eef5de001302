"""How far a database's table that only grows has been read. increments.py moves it on."""

from datetime import date
from typing import Any

from pydantic import BaseModel, model_validator


class Cursor(BaseModel, frozen=True):
    # The last id that was read or, in a table with no ids, the day on which the overlap begins.
    position: int | date
    # What will show that the table has changed before that position: the newest time that was
    # read, or the number of rows before that day.
    check: int | None
    # The position says nothing about the rows of another query.
    query: str = ""

    @model_validator(mode="before")
    @classmethod
    def _from_older_warehouses(cls, stored: Any) -> Any:
        match stored:
            case [last_id, newest]:
                return {"position": last_id, "check": newest}
            case {"day": day, "rows": rows, "query": query}:
                return {"position": day, "check": rows, "query": query}
        return stored

    @classmethod
    def take(cls, state: dict[str, Any], key: str) -> "Cursor | None":
        return cls.model_validate(state[key]) if state.get(key) else None
