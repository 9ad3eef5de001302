"""How large a file is once unpacked, found in little memory before any of it is parsed."""

import gzip
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.limits import FREELY_UNPACKED_BYTES, MAX_FILE_BYTES, MAX_UNPACKING

_BLOCK = 1 << 20
# No gzip file can shrink more.
_DEFLATE_RATIO = 1_032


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

    def check_gzip(self, path: Path) -> None:
        """The size that a gzip file states wraps round at 4 GB, so its bytes are counted."""
        is_small = path.stat().st_size * _DEFLATE_RATIO <= FREELY_UNPACKED_BYTES
        if path.suffix.lower() == ".gz" and not is_small:
            with gzip.open(path) as file:
                while file.read(_BLOCK):
                    self.check(file.tell())
