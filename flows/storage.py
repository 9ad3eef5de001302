"""What backup, restore, forget and prune share."""

from collections.abc import Iterator
from contextlib import contextmanager

import typer

from stillhere.flows.session import open_run, storage_faults
from stillhere.tasks.base.files import keep_files_private
from stillhere.tasks.operations.maintenance import integrity
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse.lock import writer_lock


@contextmanager
def sole_access(settings: Settings, *, verify: bool = True) -> Iterator[None]:
    """Hold the writer's lock with the warehouse closed, so that its file can be replaced."""
    keep_files_private()
    with storage_faults(settings), writer_lock(settings):
        if verify:
            integrity.verify(settings)
        yield


def confirm(question: str, *, yes: bool) -> None:
    """Ask with the lock released, or a question left on a screen would stop the nightly run."""
    if not yes:
        typer.confirm(f"{question} (--yes skips this question)", abort=True)


def record_and_publish(settings: Settings, command: str) -> None:
    with open_run(settings, command) as run:
        run.publish()
