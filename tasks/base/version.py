"""Which code is running."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).parents[2]
# Their results, or their hashes, can differ from one release to the next.
TABLE_LIBRARIES = ("duckdb", "polars")
MODEL_LIBRARIES = ("dynesty", "numba", "numpy", "scikit-learn", "scipy")


def code_version() -> str:
    """The release, and a digest of its source and of the libraries that it computes with."""
    digest = code_digest(("tasks", "sql"), TABLE_LIBRARIES + MODEL_LIBRARIES)
    return f"{version('stillhere')}+{digest}"


@cache
def code_digest(paths: tuple[str, ...], libraries: tuple[str, ...]) -> str:
    """A digest of the files at or under some paths of the source, and of libraries' versions."""
    digest = hashlib.sha256(repr([version(library) for library in libraries]).encode())
    for path in paths:
        for file in sorted([ROOT / path, *(ROOT / path).rglob("[!.]*")]):
            if file.is_file() and "__pycache__" not in file.parts:
                digest.update(file.read_bytes())
    return digest.hexdigest()[:12]
