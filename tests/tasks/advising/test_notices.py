import ssl
from datetime import UTC, datetime
from unittest.mock import patch

import pytest
import trustme
from aiosmtpd.smtp import AuthResult

from stillhere.tasks.advising import mail, notices, pages, staff
from stillhere.tasks.advising.store import Entry, Store
from stillhere.tasks.base.errors import DataError, SettingsError, StillhereError
from support.outreach import SUNDAY, after, settings_in
from support.smtp import smtp_server

NOW = datetime(2024, 3, 25, 8, tzinfo=UTC)
TOML = """[web]\nurl = "https://stillhere.example.org"\nstaff = "staff.csv"
[mail]\nurl_env = "SMTP"\nsender = "Études <success@example.org>"
"""
ROLES = {"ab1": "adviser", "cd2": "adviser", "ef3": "adviser", "he5": "head"}
WAITING = {"ab1": ["stu-a", "stu-b", "stu-c"], "cd2": ["stu-d"], "ef3": [], "unassigned": ["stu-e"]}


@pytest.fixture
def settings(tmp_path):
    rows = "".join(f"{code},{code}@example.org,{role}\n" for code, role in ROLES.items())
    (tmp_path / "staff.csv").write_text("staff,email,role\n" + rows)
    (root := tmp_path / "reports/latest").mkdir(parents=True)
    own = {code: pages.Page("adviser", code, code, [], {}, ids) for code, ids in WAITING.items()}
    pages.Report(root, SUNDAY, SUNDAY, after(1), own).save()
    return settings_in(tmp_path, TOML)


def test_each_adviser_is_told_once_how_many_wait_and_nothing_of_them(settings, monkeypatch):
    call = Entry("1", "contact", "stu-a", None, "reached", "ab1", NOW, after(1))
    Store(settings.web_store).add(call)
    with smtp_server() as inbox:
        monkeypatch.setenv("SMTP", f"smtp://127.0.0.1:{inbox.port}")
        inbox.refused, inbox.dropped = {"ab1@example.org"}, {"cd2@example.org"}
        with pytest.raises(StillhereError, match=r"ab1 .*450.* cd2 .*may or may not") as failure:
            notices.send(settings, NOW)
        assert "@" not in str(failure.value)
        inbox.refused = set()
        assert str(failure.value).startswith("Mailed 1 ")
        assert notices.send(settings, NOW).startswith("Mailed 1 ")
        assert notices.send(settings, NOW) == "No adviser is due a mail."
    for each in inbox.mails:
        assert "https://stillhere.example.org/" in each.get_content()
        assert "stu-" not in each.as_string()
    assert inbox.take() == [
        ("ab1@example.org", "2 students to contact this week"),
        ("cd2@example.org", "1 student to contact this week"),
        ("he5@example.org", "1 student to contact this week"),
    ]


@pytest.mark.parametrize("scheme", ["smtp", "smtps"])
def test_tls_is_verified_before_the_password_is_given(settings, tmp_path, monkeypatch, scheme):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("localhost").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    logins = []

    def log_in(server, session, envelope, mechanism, given):
        logins.append((given.login, given.password))
        return AuthResult(success=True)

    options = {"tls_context" if scheme == "smtp" else "ssl_context": context}
    with smtp_server(**options, authenticator=log_in, auth_require_tls=scheme == "smtp") as inbox:
        for host, is_trusted in [("localhost", False), ("127.0.0.1", True)]:
            if is_trusted:
                monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
            monkeypatch.setenv("SMTP", f"{scheme}://me:p%40ss@{host}:{inbox.port}")
            with pytest.raises(StillhereError, match="cannot be verified"):
                notices.send(settings, NOW)
        monkeypatch.setenv("SMTP", f"{scheme}://me:p%40ss@localhost:{inbox.port}")
        notices.send(settings, NOW)
    assert (logins, len(inbox.mails)) == ([(b"me", b"p@ss")], 3)


def test_a_server_elsewhere_must_offer_tls(settings, monkeypatch):
    with smtp_server() as inbox, patch.object(mail, "is_loopback", lambda host: False):
        monkeypatch.setenv("SMTP", f"smtp://127.0.0.1:{inbox.port}")
        with pytest.raises(StillhereError, match="does not offer TLS"):
            notices.send(settings, NOW)
    monkeypatch.setenv("SMTP", "http://me:secret@localhost")
    with pytest.raises(SettingsError, match="Set SMTP to smtp://"):
        notices.send(settings, NOW)
    assert inbox.mails == []


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ("Simulated Name,x@example.org,adviser,", "looks like a name"),
        ('x1,"x@example.org\nBcc: y@example.org",adviser,', "is not one"),
        ("x1,x@example.org,boss,", "role is unknown"),
        ("x1,x@example.org,head,Science", "sees everyone"),
        ("x1,x@example.org,lecturer,", "scope is missing"),
        ("x1,AB1@example.org,head,", "someone else"),
    ],
)
def test_a_doubtful_row_of_staff_is_refused_and_not_quoted(tmp_path, row, fault):
    path = tmp_path / "staff.csv"
    path.write_text(f"Staff,E-mail,Role,Scope\nab1,ab1@example.org,Advisor,\n{row}\n")
    with pytest.raises(DataError, match=f"staff.csv, row 3: .*{fault}") as failure:
        staff.read(path)
    assert "example" not in str(failure.value)
