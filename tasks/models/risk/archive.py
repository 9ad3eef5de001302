"""Dataclasses of arrays as bytes. Nothing is pickled, so loading runs nobody's code."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import is_dataclass
from typing import Any, TypeVar, get_type_hints
from zipfile import BadZipFile

import numpy as np

Stored = TypeVar("Stored")


def to_bytes(value: object) -> bytes:
    file = io.BytesIO()
    np.savez(file, **dict(_flattened(value, "")))
    return file.getvalue()


def from_bytes(kind: type[Stored], stored: bytes) -> Stored:
    """Raises ValueError for anything but an intact archive of this kind."""
    try:
        with np.load(io.BytesIO(stored), allow_pickle=False) as arrays:
            return _rebuilt(kind, arrays, "")
    except (BadZipFile, EOFError, KeyError, TypeError) as error:
        raise ValueError(f"these bytes are not a {kind.__name__}") from error


def _flattened(value: object, path: str) -> Iterator[tuple[str, Any]]:
    if is_dataclass(value):
        for name, part in vars(value).items():
            yield from _flattened(part, f"{path}.{name}")
    else:
        yield path, value


def _rebuilt(kind: Any, arrays: Mapping[str, Any], path: str) -> Any:
    if not (isinstance(kind, type) and is_dataclass(kind)):
        return arrays[path][()]
    fields = get_type_hints(kind).items()
    return kind(**{name: _rebuilt(part, arrays, f"{path}.{name}") for name, part in fields})
