"""Telling a file that only grew from one that changed, so that old rows are not read again."""

import re
import shutil
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

BLOCK = 1 << 20


@dataclass(frozen=True)
class Seen:
    """A file as it was when it was read."""

    size: int
    # The change time, which no program can set back.
    changed_ns: int
    checksum: int


def compare(path: Path, before: Seen | None) -> tuple[Seen, int]:
    """The file as it is now, and how many bytes at its start are the whole of what it was."""
    status = path.stat()
    if before and (before.size, before.changed_ns) == (status.st_size, status.st_ctime_ns):
        return before, before.size
    old = min(before.size, status.st_size) if before else 0
    with path.open("rb") as file:
        start = _checksum(file, old, 0)
        whole = _checksum(file, status.st_size - old, start)
    kept = old if before and (old, start) == (before.size, before.checksum) else 0
    return Seen(status.st_size, status.st_ctime_ns, whole), kept


def new_rows(path: Path, offset: int, folder: Path) -> Path | None:
    """A file of the header and the rows from an offset on, or None if that would not be safe.

    It is safe for rows that bring their own ids, in a one-byte encoding or UTF-8, when the header
    is the first line and the offset starts a line.
    """
    with path.open("rb") as file:
        header = file.readline(BLOCK)
        file.seek(offset - 1)
        names = re.split(rb"\W+", header.lower())
        if not {b"id", b"timecreated"} <= set(names) or file.read(1) != b"\n":
            return None
        tail = folder / f"the new rows of {path.name}"
        with tail.open("wb") as copy:
            copy.write(header)
            shutil.copyfileobj(file, copy)
    return tail


def _checksum(file: BinaryIO, size: int, value: int) -> int:
    # CRC-32 guards against accident, which is all that is needed, at several gigabytes a second.
    while size and (block := file.read(min(size, BLOCK))):
        value = zlib.crc32(block, value)
        size -= len(block)
    return value
