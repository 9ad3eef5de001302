"""With no provider, whoever has the link that was printed may see everything, in any role."""

import secrets

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from stillhere.flows.web.sessions import Door, SignedOut
from stillhere.flows.web.site import Refusal, Site, message
from stillhere.tasks.advising.staff import ADVISER, HEAD, Member
from stillhere.tasks.base.seeds import sha256


class SecretLink(Door):
    is_trial = True

    def __init__(self, site: Site, origin: str) -> None:
        super().__init__(site, origin)
        self._key = secrets.token_urlsafe(24)
        self.link = f"{origin}/enter?key={self._key}"
        self.routes.get("/enter")(self._enter)
        self.routes.get("/view-as")(self._view_as)

    def member(self, login: str, role: str | None, scope: str | None) -> Member:
        if login != sha256(self._key):
            raise SignedOut
        role, scope = role or HEAD, scope or ""
        return Member(scope if role == ADVISER else role, None, login, ((role, scope.lower()),))

    def invite(self, request: Request) -> Response:
        return message("Signed out", "Open the link that `stillhere web` printed.", 401)

    def _enter(self, key: str = "") -> Response:
        if not secrets.compare_digest(key.encode(), self._key.encode()):
            raise Refusal(
                403, "That link is wrong or old. `stillhere web` prints a new one each time."
            )
        return self.admit(sha256(self._key), "/pages")

    def _view_as(self, request: Request, folder: str = "", token: str = "") -> Response:
        visitor = self.visitor(request)
        visitor.require_token(token)
        if not (page := self.site.report.get().pages.get(folder)):
            raise Refusal(404, "The report has no such page.")
        statement = "UPDATE sessions SET role = ?, scope = ? WHERE token = ?"
        self.site.store.write(statement, page.role, page.name, sha256(visitor.session))
        return RedirectResponse(f"/{page.folder}", 303)
