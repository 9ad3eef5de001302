"""[web] and [mail]: the advisers' address, who may sign in there, and how they are told of it."""

import re
from email.utils import parseaddr
from ipaddress import ip_address
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from stillhere.tasks.settings.section import ConfigPath, Section

ADDRESS = r"[^\s@<>,;\"]+@[^\s@<>,;\"]+"


def is_loopback(host: str | None) -> bool:
    try:
        return ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"


def _secure(url: str) -> str:
    parts = urlsplit(url)
    is_safe = parts.scheme == "https" or (parts.scheme == "http" and is_loopback(parts.hostname))
    if not is_safe or not parts.hostname or "@" in parts.netloc or parts.query or parts.fragment:
        raise ValueError("it must be an address that begins with https://")
    return url


def _whole_site(url: str) -> str:
    if urlsplit(url).path.strip("/"):
        raise ValueError("give the server a host name of its own, with no path after it")
    return url.rstrip("/")


SecureUrl = Annotated[str, AfterValidator(_secure)]


class WebSettings(Section):
    url: Annotated[SecureUrl, AfterValidator(_whole_site)] | None = Field(
        None, description="The address that staff open, such as https://stillhere.example.edu."
    )
    staff: ConfigPath | None = Field(
        None, description="The table of staff, with the columns staff, email, role and scope."
    )
    issuer: SecureUrl | None = Field(
        None,
        description="The OpenID Connect provider. Without one, the server listens on loopback and "
        "prints a secret link.",
    )
    client_id: str | None = Field(None, description="What the provider calls this server.")
    client_secret_env: str = Field(
        "STILLHERE_CLIENT_SECRET",
        pattern=r"^\w+$",
        description="The environment variable that holds the secret that the provider gave.",
    )
    claim: str = Field(
        "email",
        description="The provider's claim that is looked up in the table of staff: in its column "
        "login, or else email. People must not be able to choose its value.",
    )
    students: bool = Field(
        False,
        description="Give each student a page of their own, at /me. They are looked up in the "
        "report's directory, as staff are in their table.",
    )
    host: str = Field("127.0.0.1", description="The address on which the server listens.")
    port: int = Field(8750, ge=1, le=65_535, description="The port on which it listens.")
    session_hours: float = Field(10, gt=0, le=168, description="How long a sign-in lasts.")

    @model_validator(mode="after")
    def _has_sign_in(self) -> Self:
        if self.issuer:
            if missing := [key for key in ("url", "client_id", "staff") if not getattr(self, key)]:
                raise ValueError(f"issuer needs {' and '.join(missing)} beside it; add that")
        elif not is_loopback(self.host):
            raise ValueError(
                "without sign-in the server listens on loopback only; set issuer, or remove host"
            )
        return self


def _sender(text: str) -> str:
    address = parseaddr(text)[1]
    if not text.isprintable() or not re.fullmatch(ADDRESS, address):
        raise ValueError('write it like "Student Success <success@example.edu>"')
    return text


class MailSettings(Section):
    url_env: str | None = Field(
        None,
        pattern=r"^\w+$",
        description="The environment variable that holds smtp://USER:PASSWORD@HOST:587 or "
        "smtps://…. TLS is required, except on loopback.",
    )
    sender: Annotated[str, AfterValidator(_sender)] | None = Field(
        None, description='Whom the mail is from, such as "Student Success <success@example.edu>".'
    )
    per_minute: float = Field(
        300, gt=0, description="The most mails to students in a minute: your server's limit."
    )

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.url_env and not self.sender:
            raise ValueError("url_env needs a sender; add one")
        return self
