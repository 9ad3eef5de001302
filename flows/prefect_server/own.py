"""The project's own server, in its side process."""

import asyncio
import os
import re
import secrets
import socket
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import closing
from contextvars import copy_context
from datetime import timedelta
from pathlib import Path
from typing import Any
from zlib import crc32

import prefect
from filelock import FileLock
from prefect.settings import get_current_settings, temporary_settings
from sqlalchemy import URL

from stillhere.flows.prefect_server.launch import HOST, SECRET, remedy
from stillhere.flows.sockets import listening
from stillhere.tasks.base.errors import SettingsError, StillhereError
from stillhere.tasks.base.files import keep_files_private, replacing

HISTORY = timedelta(days=30)
DATABASE = "prefect.db"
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

_stops: list[Callable[[], None]] = []


def is_needed() -> bool:
    return not get_current_settings().api.url


def start(folder: Path, port: int | None) -> dict[Any, Any]:
    """Start the server unless the site names one, and give Prefect's settings for reaching it."""
    if not is_needed():
        return {}
    serving = port is not None
    listener = _listen(port or 0)
    _make_private(folder)
    # Nobody logs in to a single run's server, so its secret is stored nowhere.
    secret = _stored_secret(folder / SECRET) if serving else _new_secret()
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
    with temporary_settings(options):
        _serve_in_a_thread(listener, folder, serving)
    return options


def stop() -> None:
    """Let the server write down what it still holds."""
    while _stops:
        _stops.pop()()


def _listen(port: int) -> socket.socket:
    try:
        return listening(HOST, port)
    except OSError:
        raise SettingsError(
            f"Port {port} is taken. If that is a Prefect server, set PREFECT_API_URL to use it; "
            "else set another port under [schedule]."
        ) from None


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
    """One that is missing or damaged is made anew."""
    if not (path.exists() and re.fullmatch(rb"\s*[!-~]+:[!-~]{16,}\s*", path.read_bytes())):
        with replacing(path) as draft:
            draft.touch(0o600)
            draft.write_text(f"{_new_secret()}\n")
    return path.read_text().strip()


def _serve_in_a_thread(listener: socket.socket, folder: Path, serving: bool) -> None:
    # Importing these takes seconds, which a run on a site's server is spared.
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=not serving)
    server = uvicorn.Server(
        uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=5)
    )
    failed = StillhereError(f"Prefect's server could not start. {remedy(folder)}")
    try:
        asyncio.run(_prepare(folder / DATABASE))
    except Exception:
        raise failed from None
    thread = threading.Thread(target=copy_context().run, args=(server.run, [listener]), daemon=True)
    thread.start()
    while not server.started:
        if not thread.is_alive():
            raise failed
        time.sleep(0.01)

    def stop() -> None:
        server.should_exit = True
        thread.join()

    _stops.append(stop)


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
