"""Who is asking. A cookie holds a random token, and the store knows whose it is."""

import secrets
from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import timedelta

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from stillhere.flows.dates import utc_now
from stillhere.flows.web.site import Refusal, Site
from stillhere.tasks.advising.staff import Member
from stillhere.tasks.base.seeds import sha256


class SignedOut(Exception):
    pass


class NotStaff(Refusal):
    def __init__(self) -> None:
        super().__init__(
            403, "You are signed in, but not in the table of staff. Ask whoever runs stillhere."
        )


@dataclass(frozen=True)
class Session:
    session: str
    # A digest.
    login: str

    @property
    def token(self) -> str:
        """What a page sends with each change. Another site can neither read nor guess it."""
        return sha256(f"changes {self.session}")

    def require_token(self, given: str | None) -> None:
        if not secrets.compare_digest((given or "").encode(), self.token.encode()):
            raise Refusal(403, "This page is out of date, or is not stillhere's. Reload it.")


@dataclass(frozen=True)
class Visitor(Session):
    member: Member


class Door(ABC):
    """A way of signing in."""

    # Whether a visitor may try any role.
    is_trial = False

    def __init__(self, site: Site, origin: str) -> None:
        self.site, self.origin = site, origin
        self.is_secure = origin.startswith("https:")
        # Servers on one host share their cookies, whatever their ports.
        self.cookie = "__Host-" * self.is_secure + f"stillhere-{sha256(origin)[:8]}"
        self.routes = APIRouter()

    @abstractmethod
    def member(self, login: str, role: str | None, scope: str | None) -> Member:
        """Whom a session's row stands for now."""

    @abstractmethod
    def invite(self, request: Request) -> Response:
        """The answer to someone who opens a page while signed out."""

    def session(self, request: Request) -> Session:
        """Whoever is signed in, be they staff or a student."""
        return self._signed_in(request)[0]

    def visitor(self, request: Request) -> Visitor:
        session, role, scope = self._signed_in(request)
        return Visitor(session.session, session.login, self.member(session.login, role, scope))

    def _signed_in(self, request: Request) -> tuple[Session, str | None, str | None]:
        session = request.cookies.get(self.cookie, "")
        query = "SELECT login, role, scope FROM sessions WHERE token = ? AND expires_at > ?"
        for login, role, scope in self.site.store.read(query, sha256(session), utc_now()):
            return Session(session, login), role, scope
        raise SignedOut

    def admit(self, login: str, to: str) -> Response:
        """`login` is a digest."""
        session, now = secrets.token_urlsafe(32), utc_now()
        expires = now + timedelta(hours=self.site.settings.web.session_hours)
        self.site.store.write("DELETE FROM sessions WHERE expires_at <= ?", now)
        self.site.store.write(
            "INSERT INTO sessions VALUES (?, ?, ?, NULL, NULL)", sha256(session), login, expires
        )
        response = RedirectResponse(to, 303)
        response.set_cookie(self.cookie, session, secure=self.is_secure, httponly=True)
        return response

    def sign_out(self, visitor: Session) -> None:
        self.site.store.write("DELETE FROM sessions WHERE token = ?", sha256(visitor.session))
