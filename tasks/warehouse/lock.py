"""One writer at a time. The operating system frees the lock when its holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.settings import Settings


def _lock(settings: Settings) -> FileLock:
    return FileLock(settings.warehouse_dir / "writer.lock", mode=0o660, thread_local=False)


@contextmanager
def writer_lock(settings: Settings, wait_seconds: float | None = None) -> Iterator[None]:
    """Hold the lock, waiting for it as long as the settings say unless told otherwise."""
    settings.warehouse_dir.mkdir(parents=True, exist_ok=True)
    lock = _lock(settings)
    try:
        lock.acquire(settings.warehouse.wait_seconds if wait_seconds is None else wait_seconds)
    except Timeout:
        raise StillhereError(
            f"Another stillhere command is writing to {settings.warehouse_dir}. Try again when it "
            "has finished, or raise wait_seconds under [warehouse] to queue behind it."
        ) from None
    try:
        yield
    finally:
        lock.release()


def writer_is_active(settings: Settings) -> bool:
    if not settings.warehouse_dir.is_dir():
        return False
    try:
        with _lock(settings).acquire(blocking=False):
            return False
    except Timeout:
        return True
