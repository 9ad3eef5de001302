"""Opening a DuckDB file, with a sentence for each way in which that fails."""

import os
import re
from pathlib import Path
from typing import Any

import duckdb

from stillhere.tasks.base.errors import DamagedFileError, StillhereError, TransientError

# DuckDB would otherwise download an extension the first time that a query names one.
OFFLINE: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
DEFAULT_MEMORY_LIMIT = "1500MB"

_DAMAGE = re.compile(
    "Corrupt (database|WAL)|not a valid DuckDB|Could not read (enough|all) bytes|replaying WAL"
)


def connect(
    path: Path, *, read_only: bool = False, memory_limit: str = DEFAULT_MEMORY_LIMIT
) -> duckdb.DuckDBPyConnection:
    if path.exists() and not os.access(path, os.R_OK if read_only else os.R_OK | os.W_OK):
        raise StillhereError(f"{path} cannot be opened by this user; correct its permissions.")
    config = OFFLINE | {"memory_limit": memory_limit}
    try:
        return duckdb.connect(path, read_only=read_only, config=config)
    except duckdb.Error as error:
        if "Could not set lock" in str(error):
            raise TransientError(
                f"Another program has {path} open. Close it and try again; "
                "dashboards should read published/stillhere.duckdb instead."
            ) from None
        if is_damage(error):
            raise DamagedFileError(f"{path} cannot be opened: it is damaged.") from None
        raise


def is_damage(error: BaseException) -> bool:
    """Whether DuckDB is complaining of a file's contents, and not of the disk or the memory."""
    return isinstance(error, duckdb.SerializationException) or bool(_DAMAGE.search(str(error)))
