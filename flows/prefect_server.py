"""Prefect's server: the site's if there is one, and otherwise the project's own.

The project's own runs in a thread, so it ends with the process, however that ends. Prefect keeps a
server's state in globals, so a process has one, which is kept in the first project that needs it.
"""

import asyncio
import gc
import os
import secrets
import socket
import sqlite3
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from contextvars import copy_context
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.request import getproxies, proxy_bypass
from zlib import crc32

import prefect
from filelock import FileLock
from prefect.exceptions import PrefectHTTPStatusError
from prefect.settings import get_current_settings, temporary_settings
from sqlalchemy import URL

from stillhere.flows.session import keep_files_private, storage_faults
from stillhere.tasks.base.errors import SettingsError, StillhereError, TransientError
from stillhere.tasks.settings import Settings

HOST = "127.0.0.1"
HISTORY = timedelta(days=30)
DATABASE = "prefect.db"
SECRET = "secret"
# SQLite's user_version says which Prefect last migrated the database, or that none has finished.
_MIGRATED = crc32(prefect.__version__.encode()) >> 1
_HALF_MADE = -1

# A single run needs its flow and steps recorded, and nothing else.
_FOR_ONE_RUN = {
    "server.register_blocks_on_start": False,
    "server.memoize_block_auto_registration": False,
    "server.services.event_persister.enabled": False,
    "server.services.triggers.enabled": False,
    "server.services.task_run_recorder.batch_size": 1000,
}

# Prefect's settings for reaching this process's server, once it has started.
_running: dict[Any, Any] = {}


@contextmanager
def connected(settings: Settings, *, serving: bool = False) -> Iterator[None]:
    """Give Prefect a server. For `serve`, the project's own has the scheduler and the UI too."""
    if get_current_settings().api.url:
        _reach_the_sites()
        options, remedy = {}, "Check PREFECT_API_URL, and its key or login."
    else:
        if serving or not _running:
            _running.update(_start(settings, serving))
        options, remedy = _running, _remedy(settings.prefect_dir)
    try:
        with temporary_settings(options):
            yield
    except PrefectHTTPStatusError as error:
        raise StillhereError(
            f"Prefect's server refused a request (status {error.response.status_code}). {remedy}"
        ) from None


def _remedy(folder: Path) -> str:
    return (
        f"Check the disk's free space and the permissions of {folder}. If they are fine, delete "
        "that folder: it holds only Prefect's history, its secret and its saved blocks."
    )


def _reach_the_sites() -> None:
    with prefect.get_client(sync_client=True) as client:
        if client.api_healthcheck():
            raise TransientError(
                f"The Prefect server on {client.api_url.host} does not answer. Start it, or unset "
                "PREFECT_API_URL to run without one."
            )


def _start(settings: Settings, serving: bool) -> dict[Any, Any]:
    folder = settings.prefect_dir
    listener = _listen(settings.schedule.port if serving else 0)
    with storage_faults(settings):
        _make_private(folder)
        # Nobody logs in to a single run's server, so its secret need never leave the process.
        secret = _stored_secret(folder / SECRET) if serving else _new_secret()
    if not proxy_bypass(HOST):
        # A site's web proxy could not reach this server, and must not see its secret.
        os.environ["no_proxy"] = ",".join(filter(None, [getproxies().get("no"), HOST]))
    origin = f"http://{HOST}:{listener.getsockname()[1]}"
    database = URL.create("sqlite+aiosqlite", database=str(folder / DATABASE))
    options: dict[Any, Any] = {
        "home": folder,
        "api.url": f"{origin}/api",
        "api.auth_string": secret,
        "server.api.auth_string": secret,
        "server.api.cors_allowed_origins": origin,
        "server.analytics_enabled": False,
        "server.database.connection_url": database.render_as_string(),
        "server.database.migrate_on_start": False,
        "server.services.db_vacuum.enabled": True,
        "server.services.db_vacuum.retention_period": HISTORY,
        "server.ui.api_url": "/api",
        "server.ui.static_directory": str(folder / "ui"),
    } | ({} if serving else _FOR_ONE_RUN)
    with temporary_settings(options), _no_garbage_collection():
        _serve_in_a_thread(listener, folder, serving)
    return options


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except OSError:
        raise SettingsError(
            f"Port {port} is taken. If that is a Prefect server, set PREFECT_API_URL to use it; "
            "else set another port under [schedule]."
        ) from None
    # Without this, each reply waits 40 ms for the acknowledgement of its first packet.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _make_private(folder: Path) -> None:
    """Prefect's folder holds saved credentials, so it is only for those who may run the project."""
    keep_files_private()
    folder.mkdir(exist_ok=True)
    if folder.stat().st_uid == os.getuid():
        mode = folder.stat().st_mode
        folder.chmod(mode & (0o2770 if mode & 0o020 else 0o700))


def _new_secret() -> str:
    return f"stillhere:{secrets.token_urlsafe(32)}"


def _stored_secret(path: Path) -> str:
    path.touch(0o600)
    if not path.read_text().strip():
        path.write_text(f"{_new_secret()}\n")
    return path.read_text().strip()


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """The server's modules make a million lasting objects, which Python would scan repeatedly."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _serve_in_a_thread(listener: socket.socket, folder: Path, serving: bool) -> None:
    # Importing these takes seconds, which a run on a site's server is spared.
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=not serving)
    server = uvicorn.Server(
        uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=5)
    )
    failed = StillhereError(f"Prefect's server could not start. {_remedy(folder)}")
    # In a thread, since the caller's may have an event loop already.
    with ThreadPoolExecutor(1) as pool:
        if pool.submit(copy_context().run, asyncio.run, _prepare(folder / DATABASE)).exception():
            raise failed
    thread = threading.Thread(target=copy_context().run, args=(server.run, [listener]), daemon=True)
    thread.start()
    while not server.started:
        if not thread.is_alive():
            raise failed
        time.sleep(0.01)

    def stop() -> None:
        server.should_exit = True
        thread.join()

    # Prefect's clients send what they still hold from this same hook, which runs last in, first
    # out. By the time of `atexit`, the server could no longer use threads to write it down.
    threading._register_atexit(stop)  # type: ignore[attr-defined]


async def _prepare(path: Path) -> None:
    """Migrate the database if Prefect has changed, which takes seconds, and delete old runs."""
    from prefect.server.database import provide_database_interface
    from prefect.server.services.db_vacuum import vacuum_old_flow_runs

    database = provide_database_interface()
    with FileLock(path.with_suffix(".lock"), mode=0o660):
        if not path.exists() or _version(path) == _HALF_MADE:
            for leftover in path.parent.glob(f"{path.name}*"):
                leftover.unlink()
            # SQLite would make it read-only to a group that may run the project.
            path.touch()
            _set_version(path, _HALF_MADE)
        if _version(path) != _MIGRATED:
            await database.create_db()
            _set_version(path, _MIGRATED)
    await vacuum_old_flow_runs(db=database)


def _version(path: Path) -> int:
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def _set_version(path: Path, version: int) -> None:
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(f"PRAGMA user_version = {version:d}")
