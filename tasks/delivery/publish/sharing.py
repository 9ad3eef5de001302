"""Whether a file can be changed without any reader noticing."""

import fcntl
import os
import signal
import sys
from pathlib import Path


def is_unshared(path: Path) -> bool:
    """True only if it is certain that the file has no other name, and that nobody has it open.

    DuckDB's lock would not tell of a program that is copying the file, nor of a reader in this
    process. Linux grants a write lease only on a file that is open nowhere else.
    """
    file = path.stat()
    # Major number 0 takes in the file systems that another machine may be reading.
    if file.st_nlink > 1 or os.major(file.st_dev) == 0:
        return False
    if sys.platform == "linux":
        try:
            with path.open("r+b") as opened:
                # Whoever opens a leased file causes a signal, and the usual one would be fatal.
                fcntl.fcntl(opened, fcntl.F_SETSIG, signal.SIGURG)
                fcntl.fcntl(opened, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        except OSError:
            return False
    return sys.platform == "linux"
