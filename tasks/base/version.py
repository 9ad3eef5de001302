"""Which code is running."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

from stillhere import sql

# Their results, or their hashes, can differ from one release to the next.
LIBRARIES = ["duckdb", "dynesty", "numba", "numpy", "polars", "scikit-learn", "scipy"]


@cache
def code_version() -> str:
    """The release, and a digest of its source and of the libraries that it computes with."""
    digest = hashlib.sha256(repr([version(library) for library in LIBRARIES]).encode())
    for file in sorted(Path(__file__).parents[1].rglob("*.py")) + sorted(sql.FOLDER.rglob("*.sql")):
        digest.update(file.read_bytes())
    return f"{version('stillhere')}+{digest.hexdigest()[:12]}"
