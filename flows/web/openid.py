"""Signing in through the site's OpenID Connect provider, with the code flow and PKCE."""

import os
import re
import sys
from typing import Any

from authlib.integrations.starlette_client import OAuth
from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse

from stillhere.flows.web.sessions import Door, NotStaff
from stillhere.flows.web.site import Refusal, Site, Watched
from stillhere.tasks.advising import own_pages, staff
from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.base.seeds import sha256

# A path of ours, which no browser could take for another site's address.
_PAGE = re.compile(r"(/[\w.-]{1,100}){0,3}/?", re.ASCII)


class OpenId(Door):
    def __init__(self, site: Site, origin: str) -> None:
        super().__init__(site, origin)
        self._web = web = site.settings.web
        assert web.issuer and web.staff
        if not (secret := os.environ.get(web.client_secret_env)):
            raise SettingsError(
                f"Set {web.client_secret_env} to the secret that the provider gave."
            )
        # A fault in it is met now, and not by the first visitor.
        staff.read(web.staff)
        self._staff = Watched(
            web.staff,
            lambda: {sha256(member.login): member for member in staff.read(web.staff)},
            "The table of staff cannot be read, so nobody is let in. Tell whoever runs stillhere.",
        )
        self._client = OAuth().register(
            "provider",
            client_id=web.client_id,
            client_secret=secret,
            server_metadata_url=f"{web.issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": "openid email profile",
                "code_challenge_method": "S256",
                "timeout": 10,
            },
        )
        self.routes.get("/sign-in")(self._begin)
        self.routes.get("/signed-in")(self._finish)

    def member(self, login: str, role: str | None, scope: str | None) -> staff.Member:
        if not (member := self._staff.get().get(login)):
            raise NotStaff
        return member

    def invite(self, request: Request) -> Response:
        return RedirectResponse(f"/sign-in?to={_page(request.url.path)}", 303)

    async def _begin(self, request: Request, to: str = "/") -> Response:
        request.session["to"] = _page(to)
        try:
            return await self._client.authorize_redirect(request, f"{self.origin}/signed-in")
        except Exception as error:
            raise _failed(error, 502, "The sign-in service cannot be reached.") from None

    async def _finish(self, request: Request) -> Response:
        try:
            claims = await self._claims(request)
        except Exception as error:
            raise _failed(error, 400, "Signing in did not work. Please try again.") from None
        login = claims.get(self._web.claim)
        # Entra ID and Shibboleth do not say, as the university sets the address itself.
        is_unverified = str(claims.get("email_verified")).lower() == "false"
        if not isinstance(login, str) or (self._web.claim == "email" and is_unverified):
            raise Refusal(403, f"The sign-in service gave no verified {self._web.claim} for you.")
        known = sha256(login.strip().lower())
        await run_in_threadpool(self._require_known, known)
        return await run_in_threadpool(self.admit, known, request.session.pop("to", "/"))

    def _require_known(self, login: str) -> None:
        if not (self._web.students and own_pages.find(self.site.settings.reports_dir, login=login)):
            self.member(login, None, None)

    async def _claims(self, request: Request) -> dict[str, Any]:
        """Authlib checks the state, and the token's signature, expiry and nonce."""
        expected = {"iss": self._web.issuer, "aud": self._web.client_id}
        options = {name: {"essential": True, "value": value} for name, value in expected.items()}
        token = await self._client.authorize_access_token(request, claims_options=options)
        claims = dict(token["userinfo"])
        if self._web.claim not in claims:
            # Shibboleth keeps all but the subject out of the token.
            more = await self._client.userinfo(token=token)
            if more["sub"] == claims["sub"]:
                return dict(more)
        return claims


def _page(path: str) -> str:
    return path if path and _PAGE.fullmatch(path) else "/"


def _failed(error: Exception, status: int, sentence: str) -> Refusal:
    """The error's own text may quote a token or an address."""
    print(
        f"A sign-in failed with {type(error).__name__}. If all do, check issuer, client_id and the "
        "secret, and that the provider allows this server's /signed-in.",
        file=sys.stderr,
        flush=True,
    )
    return Refusal(status, sentence)
