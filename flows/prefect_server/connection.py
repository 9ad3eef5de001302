"""Pointing Prefect's clients at a server, and letting go of one that stops answering."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import httpx
import prefect
from prefect._internal.concurrency.services import QueueService
from prefect.client.orchestration import SyncPrefectClient
from prefect.exceptions import PrefectHTTPStatusError
from prefect.settings import get_current_settings, temporary_settings

from stillhere.flows.prefect_server import launch
from stillhere.flows.session import storage_faults
from stillhere.tasks.base import timeouts
from stillhere.tasks.base.errors import StillhereError, TransientError
from stillhere.tasks.base.files import keep_files_private
from stillhere.tasks.base.processes import SideProcess
from stillhere.tasks.settings import Settings


@dataclass
class Server:
    client: SyncPrefectClient
    # The project's own, which is killed once it is lost, so that it holds no port.
    process: SideProcess | None
    is_lost: bool = False

    def answers(self) -> bool:
        """Prefect's client tries again meanwhile, so a server that only restarts is not lost."""
        with suppress(TimeoutError):
            ask = self.client.api_healthcheck
            if not self.is_lost and timeouts.within(timeouts.ANSWER_SECONDS, ask) is None:
                return True
        self.is_lost = True
        if self.process:
            self.process.end()
        return False


@contextmanager
def connected(settings: Settings, *, serving: bool = False) -> Iterator[Server]:
    """Give Prefect a server. For `serve`, the project's own has the scheduler and the UI too."""
    if url := get_current_settings().api.url:
        process, options = None, dict[Any, Any]()
        advice = "Check PREFECT_API_URL, and its key or login."
        silent = TransientError(
            f"The Prefect server on {httpx.URL(url).host} does not answer. Start it, or unset "
            "PREFECT_API_URL to run without one."
        )
    else:
        process, options = _start_our_own(settings, serving)
        advice = launch.remedy(settings.prefect_dir)
        silent = TransientError(
            "Prefect's server does not answer. Check that the machine has enough memory, and run "
            "again."
        )
    with temporary_settings(options), prefect.get_client(sync_client=True) as client:
        server = Server(client, process)
        try:
            if not server.answers():
                raise silent
            yield server
        except PrefectHTTPStatusError as error:
            status = error.response.status_code
            raise StillhereError(
                f"Prefect's server refused a request (status {status}). {advice}"
            ) from None
        except (httpx.TransportError, RuntimeError) as error:
            # Prefect wraps the failure of its first request in a RuntimeError.
            if server.answers() and isinstance(error, RuntimeError):
                raise
            raise silent from None
        finally:
            _send_the_rest(0 if server.is_lost else timeouts.ANSWER_SECONDS)


def _start_our_own(settings: Settings, serving: bool) -> tuple[SideProcess, dict[Any, Any]]:
    keep_files_private()
    process = launch.launch(settings.prefect_dir, settings.schedule.port if serving else None)
    # Every night needs these. Imported during the wait, they take 1.6 s off this process's 16 s of
    # CPU on OULAD.
    for library in ("fastapi", "pandas", "scipy.stats"):
        import_module(library)
    try:
        with storage_faults(settings):
            return process, process.result()
    except StillhereError:
        # A later flow starts another.
        process.end()
        raise


def _send_the_rest(seconds: float) -> None:
    """Prefect queues its logs and events, and as Python exits it waits for them without limit."""
    services = list(QueueService._instances.values())  # type: ignore[misc]
    senders = [service._task for service in services if service._task]
    with suppress(TimeoutError):
        timeouts.within(seconds, QueueService.drain_all)
    # One that is cancelled goes on to close its connection, which is another wait.
    for _ in range(100):
        if not (senders := [sender for sender in senders if not sender.done()]):
            return
        for sender in senders:
            sender.get_loop().call_soon_threadsafe(sender.cancel)
        time.sleep(0.02)
