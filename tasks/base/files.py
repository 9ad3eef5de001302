"""How stillhere makes its files: privately, and whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PARTIAL = ".partial"


def keep_files_private() -> None:
    """Whatever this process creates from now on is for its owner and group only."""
    os.umask(os.umask(0o077) | 0o007)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path at which to make a file or a link, which takes the target's place once it is whole.

    After a kill or a power cut, the target is the old one or the new one.
    """
    draft = target.with_name(target.name + PARTIAL)
    target.parent.mkdir(parents=True, exist_ok=True)
    draft.unlink(missing_ok=True)
    try:
        yield draft
        flush(draft)
        draft.replace(target)
        flush(target.parent)
    finally:
        draft.unlink(missing_ok=True)


def write_text(target: Path, text: str) -> None:
    with replacing(target) as draft:
        draft.write_text(text, encoding="utf-8")


def flush(path: Path) -> None:
    """Wait until a file, or a folder's list of names, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def link_or_copy(original: Path, target: Path) -> None:
    """Give a file a second name, or copy it where the file system has no hard links."""
    try:
        target.hardlink_to(original)
    except OSError:
        shutil.copyfile(original, target)
