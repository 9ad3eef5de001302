"""Unpacking a file, in little memory, and refusing one that grows too large before it is parsed."""

import gzip
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.limits import FREELY_UNPACKED_BYTES, MAX_FILE_BYTES, MAX_UNPACKING

_BLOCK = 1 << 20


@dataclass(frozen=True)
class Room:
    """The bytes that a file may fill, however many times over it is packed."""

    file: str
    packed: int
    is_read_whole: bool = False

    @classmethod
    def of(cls, path: Path, *, is_read_whole: bool = False) -> Self:
        room = cls(path.name, path.stat().st_size, is_read_whole)
        room.check(room.packed)
        return room

    def check(self, unpacked: int) -> None:
        if self.is_read_whole and unpacked > MAX_FILE_BYTES:
            raise DataError(f"{self.file} unpacks to over {MAX_FILE_BYTES:,} bytes; split it up.")
        if unpacked > max(FREELY_UNPACKED_BYTES, MAX_UNPACKING * self.packed):
            raise DataError(
                f"{self.file} unpacks to over {MAX_UNPACKING} times its size; see that no row or "
                "long text is repeated by mistake, or give it unpacked, as plain text."
            )

    def blocks(self, path: Path) -> Iterator[bytes]:
        """A file's bytes, counted, since the size that gzip states wraps round at 4 GB."""
        with opened(path, "rb") as file:
            while block := file.read(_BLOCK):
                self.check(file.tell())
                yield block

    def unpacked(self, path: Path, folder: Path) -> Path:
        """DuckDB would unpack a gzip file at half the speed, and then parse it on one core."""
        is_packed = path.suffix.lower() == ".gz"
        return write(folder / "unpacked", self.blocks(path)) if is_packed else path


def opened(path: Path, mode: str, **options: Any) -> IO[Any]:
    function: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return function(path, mode, **options)


def write(path: Path, blocks: Iterable[bytes]) -> Path:
    """Another core writes each block while this one makes the next."""
    with path.open("wb") as file, ThreadPoolExecutor(1) as writer:
        written = writer.submit(file.write, b"")
        for block in blocks:
            written.result()
            written = writer.submit(file.write, block)
        written.result()
    return path
