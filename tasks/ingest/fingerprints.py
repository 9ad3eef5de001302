"""Short digests, kept in place of settings and of cells, which may hold a secret or typed text."""

import hashlib
import re
import unicodedata
from collections.abc import Mapping
from typing import Any

import polars as pl
from pydantic import BaseModel
from pydantic_core import to_json


def of_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def of_cells(cells: pl.Series) -> pl.Series:
    found = {text: of_text(text) for text in cells.drop_nulls().unique()}
    return cells.replace_strict(found, default=None, return_dtype=pl.String)


def of_key(key: str) -> str:
    """The same for all the spellings of a code that any reader takes to be one."""
    plain = unicodedata.normalize("NFKD", key.casefold()).strip()
    return of_text("".join(re.findall(r"[^\W_]|\+", plain)) + "-" * plain.endswith(tuple("-−–—‐")))


def of_value(value: Any) -> set[str]:
    """One for a setting, or one for each key of a table of codes. `key_in` tells which key."""
    if isinstance(value, Mapping):
        return {f"{of_key(str(key))}:{_of_json([key, its])}" for key, its in value.items()}
    return set() if value is None else {f":{_of_json(value)}"}


def key_in(fingerprint: str) -> str:
    return fingerprint.partition(":")[0]


def _of_json(value: Any) -> str:
    # A later release may add keys to a table, and a query may be laid out anew.
    text = to_json(_stated(value), fallback=repr).decode()
    return of_text(re.sub(r"(\s|\\[nrt])+", " ", text))


def _stated(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump(exclude_defaults=True, exclude_none=True)
    # A set's order differs from one run to the next.
    if isinstance(value, set | frozenset):
        return sorted(map(_of_json, value))
    return list(map(_stated, value)) if isinstance(value, list) else value
