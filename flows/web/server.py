"""Putting the server together, and running it."""

import secrets
import socket
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse, RedirectResponse
from starlette.middleware.trustedhost import TrustedHostMiddleware

from stillhere.flows.config import load_settings
from stillhere.flows.sockets import listening
from stillhere.flows.web import students
from stillhere.flows.web.routes import routes
from stillhere.flows.web.secret_link import SecretLink
from stillhere.flows.web.sessions import Door, NotStaff, SignedOut
from stillhere.flows.web.site import Refusal, Site, message
from stillhere.tasks.base.errors import SettingsError, StillhereError, sentence
from stillhere.tasks.base.files import keep_files_private
from stillhere.tasks.settings import Settings

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_MOST_BYTES = 4_000
_SIGN_IN_SECONDS = 900


def serve_web(config: Path, port: int | None) -> None:
    settings = load_settings(config)
    keep_files_private()
    host = settings.web.host
    listener = listen(host, settings.web.port if port is None else port)
    place = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    door = door_of(settings, place)
    with listener, door.site.store.held_open(), suppress(KeyboardInterrupt):
        if isinstance(door, SecretLink):
            print(f"Open this link, and keep it secret: {door.link}", flush=True)
        else:
            print(f"Serving {door.origin} on {place}.", flush=True)
        # An address can hold a student's id or a sign-in's code, so none is logged.
        options = uvicorn.Config(
            application(door), access_log=False, log_level="warning", server_header=False, ws="none"
        )
        uvicorn.Server(options).run([listener])


def listen(host: str, port: int) -> socket.socket:
    try:
        return listening(host, port, backlog=1024)
    except OSError as error:
        raise StillhereError(
            f"The server cannot listen on port {port} of {host} ({error.strerror}); give another "
            "with --port."
        ) from None


def door_of(settings: Settings, place: str) -> Door:
    if not settings.web.issuer:
        return SecretLink(Site(settings), place)
    try:
        from stillhere.flows.web.openid import OpenId
    except ImportError:
        raise SettingsError('Signing in needs Authlib; do `pip install ".[web]"`.') from None
    return OpenId(Site(settings), str(settings.web.url))


def application(door: Door) -> FastAPI:
    # Addresses hold students' ids and links' secrets, so no collector gets them.
    silent: Any = dict.fromkeys(["tracing", "metrics", "logs"], False)
    app = FastAPI(openapi_url=None, redirect_slashes=False, telemetry=silent)
    app.include_router(door.routes)
    app.include_router(students.routes(door))
    app.include_router(routes(door))

    @app.exception_handler(RequestValidationError)
    def not_understood(request: Request, _: Exception) -> Response:
        return _refused(request, Refusal(400, "The request was not understood. Reload the page."))

    @app.middleware("http")
    async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        try:
            length = request.headers.get("Content-Length", "")
            # The body of a request to stop is never read.
            is_read = request.method != "GET" and not request.url.path.startswith(students.STOP)
            if is_read and not (length.isdecimal() and int(length) <= _MOST_BYTES):
                raise Refusal(413, "The request is too large.")
            response = await answer(request)
        except SignedOut:
            refusal = Refusal(401, "You are signed out. Reload the page to sign in.")
            response = door.invite(request) if _is_a_page(request) else _refused(request, refusal)
        except Refusal as refusal:
            response = _refused(request, refusal)
            is_student = isinstance(refusal, NotStaff) and door.site.settings.web.students
            if is_student and request.url.path == "/":
                response = RedirectResponse(students.OWN_PAGE, 303)
        except Exception as error:
            print(sentence(error), file=sys.stderr, flush=True)
            response = _refused(request, Refusal(503, "The server has a fault. Tell who runs it."))
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        if door.is_secure:
            response.headers["Strict-Transport-Security"] = "max-age=31536000"
        return response

    if door.is_trial:
        # Or a page elsewhere could reach this one, by pointing its own name at this machine.
        own = ["localhost", "127.0.0.1", urlsplit(door.origin).netloc.rpartition(":")[0]]
        # The links that stop messages need no sign-in.
        own += filter(None, [urlsplit(door.site.settings.web.url or "").hostname])
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=own)
    else:
        from starlette.middleware.sessions import SessionMiddleware

        # It holds only the state of a sign-in that is under way.
        app.add_middleware(
            SessionMiddleware,
            secret_key=secrets.token_hex(32),
            session_cookie=f"{door.cookie}-signing-in",
            max_age=_SIGN_IN_SECONDS,
            https_only=door.is_secure,
        )
    return app


def _is_a_page(request: Request) -> bool:
    """As opposed to a script's request. A workbook's link is followed like a page's."""
    path = request.url.path
    is_fetched = path.endswith(("live", "student", ".js", ".css"))
    return path == students.OWN_PAGE or (request.method == "GET" and not is_fetched)


def _refused(request: Request, refusal: Refusal) -> Response:
    if _is_a_page(request):
        links = {"": [("Go to your own page", "/")]}
        return message("This cannot be shown", str(refusal), refusal.status, groups=links)
    return PlainTextResponse(str(refusal), refusal.status, {"X-Stillhere-Fault": "1"})
