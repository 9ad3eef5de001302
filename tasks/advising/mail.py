"""The site's SMTP server. Its replies can quote an address, so only their numbers are passed on."""

import os
import smtplib
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid, parseaddr
from urllib.parse import unquote, urlsplit

from stillhere.tasks.base.errors import SettingsError, StillhereError, TransientError
from stillhere.tasks.settings.web import MailSettings, is_loopback

_PORTS = {"smtp": 587, "smtps": 465}
_WAIT_SECONDS = 30


class NotSent(StillhereError):
    """The mail has certainly not gone."""


class Server:
    def __init__(self, smtp: smtplib.SMTP, sender: str) -> None:
        self._smtp, self._sender = smtp, sender

    def send(self, to: str, subject: str, text: str, now: datetime) -> None:
        """A TransientError means that the connection broke, and the mail may have gone."""
        mail, own = EmailMessage(), parseaddr(self._sender)[1]
        mail["From"], mail["To"], mail["Subject"] = self._sender, to, subject
        mail["Date"] = format_datetime(now)
        mail["Message-ID"] = make_msgid(domain=own.rpartition("@")[2])
        mail["Auto-Submitted"] = "auto-generated"
        mail.set_content(text, cte="quoted-printable")
        try:
            self._smtp.rset()
            for step, address in ((self._smtp.mail, own), (self._smtp.rcpt, to)):
                if (code := step(address)[0]) >= 400:
                    raise NotSent(f"the server refused it with code {code}")
        except UnicodeError:
            raise NotSent("its address is not in plain ASCII") from None
        except OSError:
            raise NotSent("the server broke off before it") from None
        try:
            code = self._smtp.data(mail.as_bytes(policy=mail.policy.clone(linesep="\r\n")))[0]
        except smtplib.SMTPDataError as error:
            code = error.smtp_code
        except OSError:
            raise TransientError("the server broke off, so it may or may not have gone") from None
        if code != 250:
            raise NotSent(f"the server refused it with code {code}")


@contextmanager
def connected(settings: MailSettings) -> Iterator[Server]:
    name, sender = settings.url_env, settings.sender
    assert name and sender
    try:
        url = urlsplit(os.environ.get(name, ""))
        host, port = url.hostname or "", url.port or _PORTS[url.scheme]
        if not host or url.scheme not in _PORTS:
            raise ValueError
    except (ValueError, KeyError):
        raise SettingsError(f"Set {name} to smtp://USER:PASSWORD@HOST:587, or smtps://….") from None
    verified = ssl.create_default_context()
    smtp: smtplib.SMTP | None = None
    try:
        try:
            if url.scheme == "smtps":
                smtp = smtplib.SMTP_SSL(host, port, timeout=_WAIT_SECONDS, context=verified)
            else:
                smtp = smtplib.SMTP(host, port, timeout=_WAIT_SECONDS)
                smtp.ehlo_or_helo_if_needed()
                # A relay on this machine needs none, unless it is to be given a password.
                if not is_loopback(host) or (url.username and smtp.has_extn("starttls")):
                    smtp.starttls(context=verified)
            smtp.ehlo_or_helo_if_needed()
            if url.username:
                smtp.login(unquote(url.username), unquote(url.password or ""))
        except (OSError, UnicodeError) as error:
            raise StillhereError(
                f"The mail server in {name} {_fault(error)}; nothing was sent."
            ) from None
        yield Server(smtp, sender)
    finally:
        if smtp:
            with suppress(OSError):
                smtp.quit()
            smtp.close()


def _fault(error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return (
            "has a certificate that cannot be verified (SSL_CERT_FILE can name your own authority)"
        )
    if isinstance(error, smtplib.SMTPAuthenticationError | UnicodeError):
        return "refused the user and password"
    if isinstance(error, smtplib.SMTPNotSupportedError):
        return "does not offer TLS, or the login that the URL asks for"
    return "cannot be reached at that host and port"
