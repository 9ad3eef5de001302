"""The site's SMTP server. Its replies can quote an address, so only their numbers are passed on."""

import os
import re
import smtplib
import ssl
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime
from email import policy
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid, parseaddr
from urllib.parse import unquote, urlsplit

from stillhere.tasks.base.errors import SettingsError, StillhereError, TransientError
from stillhere.tasks.settings.web import MailSettings, is_loopback

_PORTS = {"smtp": 587, "smtps": 465}
_WAIT_SECONDS = 30
_ONE_CLICK = "List-Unsubscribe=One-Click"
# With nothing that a header's parser could take for a second address, a comment or an encoded word.
_PLAIN_ADDRESS = re.compile(r"[\w!#$%&'*+/=^`{|}~-]+(\.[\w!#$%&'*+/=^`{|}~-]+)*@[\w.-]+", re.ASCII)


class NotSent(StillhereError):
    """The mail has certainly not gone. If that is final, another try would fail too."""

    def __init__(self, message: str, *, is_final: bool = False) -> None:
        super().__init__(message)
        self.is_final = is_final


@dataclass(frozen=True)
class Mail:
    to: str
    subject: str
    text: str
    html: str | None = None
    # Where a POST stops such mail, as in RFC 8058.
    stop_url: str | None = None

    def as_bytes(self, sender: str, now: datetime) -> bytes:
        made = EmailMessage(policy.SMTP)
        # Python would decode an encoded word in a title, which could hold a line break.
        made["From"], made["To"], made["Subject"] = (
            sender,
            self.to,
            self.subject.replace("=?", "= ?"),
        )
        made["Date"] = format_datetime(now)
        made["Message-ID"] = make_msgid(domain=parseaddr(sender)[1].rpartition("@")[2])
        made["Auto-Submitted"] = "auto-generated"
        made.set_content(self.text, cte="quoted-printable")
        if self.html:
            made.add_alternative(self.html, subtype="html", cte="quoted-printable")
        if not self.stop_url:
            return made.as_bytes()
        # Python would fold a long link into encoded words, which mail programs do not follow.
        stop = f"List-Unsubscribe: <{self.stop_url}>\r\nList-Unsubscribe-Post: {_ONE_CLICK}\r\n"
        return stop.encode() + made.as_bytes()


class Server:
    """It connects again if the server has hung up, as many do after some number of mails."""

    def __init__(self, settings: MailSettings) -> None:
        self._settings, self._sender = settings, str(settings.sender)
        self._smtp = _connect(settings)

    def send(self, mail: Mail, now: datetime, claim: Callable[[], bool] = lambda: True) -> bool:
        """Send it if `claim`, which is called once the server has agreed to take it, is true.

        A TransientError means that the connection broke, and the mail may have gone.
        """
        if not _PLAIN_ADDRESS.fullmatch(mail.to):
            raise NotSent("its address is not a plain one in ASCII", is_final=True)
        whole = mail.as_bytes(self._sender, now)
        try:
            self._address(mail.to)
        except OSError:
            raise NotSent("the server broke off before it") from None
        if not claim():
            return False
        try:
            code = self._smtp.data(whole)[0]
        except smtplib.SMTPDataError as error:
            code = error.smtp_code
        except OSError:
            self._smtp.close()
            raise TransientError("the server broke off, so it may or may not have gone") from None
        if code >= 400:
            raise NotSent(f"the server refused it with code {code}", is_final=code >= 500)
        if code != 250:
            self._smtp.close()
            raise TransientError("the server's answer was unclear, so it may or may not have gone")
        return True

    def close(self) -> None:
        with suppress(OSError):
            self._smtp.quit()
        self._smtp.close()

    def _address(self, to: str) -> None:
        try:
            is_open = self._smtp.rset()[0] == 250
        except OSError:
            is_open = False
        if not is_open:
            self._smtp.close()
            self._smtp = _connect(self._settings)
        # A sender who is refused says nothing about the student's address.
        if (code := self._smtp.mail(parseaddr(self._sender)[1])[0]) >= 400:
            raise NotSent(f"the server refused the sender with code {code}")
        if (code := self._smtp.rcpt(to)[0]) >= 400:
            raise NotSent(f"the server refused it with code {code}", is_final=code >= 500)


def connected(settings: MailSettings) -> closing[Server]:
    return closing(Server(settings))


def _connect(settings: MailSettings) -> smtplib.SMTP:
    name = str(settings.url_env)
    try:
        url = urlsplit(os.environ.get(name, ""))
        host, port = url.hostname or "", url.port or _PORTS[url.scheme]
        if not host or url.scheme not in _PORTS:
            raise ValueError
    except (ValueError, KeyError):
        raise SettingsError(f"Set {name} to smtp://USER:PASSWORD@HOST:587, or smtps://….") from None
    smtp: smtplib.SMTP | None = None
    try:
        if url.scheme == "smtps":
            verified = ssl.create_default_context()
            smtp = smtplib.SMTP_SSL(host, port, timeout=_WAIT_SECONDS, context=verified)
        else:
            smtp = smtplib.SMTP(host, port, timeout=_WAIT_SECONDS)
            smtp.ehlo_or_helo_if_needed()
            # A relay on this machine needs none, unless it is to be given a password.
            if not is_loopback(host) or (url.username and smtp.has_extn("starttls")):
                smtp.starttls(context=ssl.create_default_context())
        smtp.ehlo_or_helo_if_needed()
        if url.username:
            smtp.login(unquote(url.username), unquote(url.password or ""))
    except (OSError, UnicodeError) as error:
        if smtp:
            smtp.close()
        raise StillhereError(
            f"The mail server in {name} {_fault(error)}. Put that right, and do `stillhere send` "
            "again today for the mail that has not gone."
        ) from None
    return smtp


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
