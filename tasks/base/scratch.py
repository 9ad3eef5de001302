"""Temporary folders, which can hold a source's rows or a copy of the warehouse.

A command keeps its own under one folder in TMPDIR, and leaves a note of that in the project. So
whatever a killed one leaves is found again, even by a command with another TMPDIR.
"""

import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

_PREFIX = "stillhere-"
_NOTE, _LOCK = ".scratch", ".lock"
_roots: list[str] = []


def scratch_folder() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix=_PREFIX, dir=_roots[-1] if _roots else None)


@contextmanager
def noted_in(notes: Path) -> Iterator[None]:
    """Within the block, each scratch folder is one that `sweep` can find."""
    sweep(notes_in(notes))
    with ExitStack() as stack:
        root = stack.enter_context(scratch_folder())
        stack.enter_context(_removed_on_signal(root))
        if notes.is_dir():
            note = notes / f"{Path(root).name}{_NOTE}"
            stack.enter_context(FileLock(note.with_suffix(_LOCK)))
            note.write_text(root, encoding="utf-8")
            stack.callback(_remove, note)
        _roots.append(root)
        stack.callback(_roots.remove, root)
        yield


def notes_in(folder: Path) -> list[Path]:
    return list(folder.glob(f"{_PREFIX}*{_NOTE}"))


def sweep(notes: list[Path], wait_seconds: float = 0) -> bool:
    """Delete what ended commands have left. False if one is still running after the wait."""
    is_clear = True
    for note in notes:
        try:
            with FileLock(note.with_suffix(_LOCK)).acquire(wait_seconds):
                _remove(note)
        except (Timeout, PermissionError):
            is_clear = False
    return is_clear


def _remove(note: Path) -> None:
    with suppress(FileNotFoundError):
        root = Path(note.read_text(encoding="utf-8"))
        # A note can name no folder but its own.
        if root.name == note.stem:
            shutil.rmtree(root)
    for path in (note, note.with_suffix(_LOCK)):
        path.unlink(missing_ok=True)


@contextmanager
def _removed_on_signal(root: str) -> Iterator[None]:
    """Python would end at once on these, and clear nothing up."""

    def end(number: int, _: object) -> None:
        shutil.rmtree(root, ignore_errors=True)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    is_main = threading.current_thread() is threading.main_thread()
    with ExitStack() as stack:
        for number in (signal.SIGTERM, signal.SIGHUP):
            if is_main and signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, end)
                stack.callback(signal.signal, number, signal.SIG_DFL)
        yield
