"""The week's mail to each adviser: how many students wait, and where. It names no student."""

from dataclasses import dataclass
from datetime import datetime

from stillhere.tasks.advising import mail, pages, staff
from stillhere.tasks.advising.store import CONTACT, Store
from stillhere.tasks.base.errors import SettingsError, StillhereError, TransientError
from stillhere.tasks.base.findings import name_some
from stillhere.tasks.settings import Settings
from stillhere.tasks.settings.outreach import LIFTING

_TEXT = """\
{students} on your list for the week of {week} {are} still to be contacted.

{url}/

Sign in there to see who and why, and to record each call.
"""


@dataclass(frozen=True)
class Notice:
    member: staff.Member
    waiting: int


def require_settings(settings: Settings) -> None:
    web = settings.web
    needs = {
        "[mail] url_env": settings.mail.url_env,
        "[web] url": web.url,
        "[web] staff": web.staff,
    }
    if missing := [key for key, value in needs.items() if not value]:
        raise SettingsError(f"Mail to advisers needs {' and '.join(missing)}; set that.")


def send(settings: Settings, now: datetime) -> str:
    """Mail those who have had no notice of the newest list, and say what was done."""
    require_settings(settings)
    report, store = pages.newest(settings.reports_dir), Store(settings.web_store)
    if not (week := report.week_of) or not (due := _due(settings, report, store)):
        return "No adviser is due a mail."
    sent, faults = 0, []
    with mail.connected(settings.mail) as server:
        for notice in due:
            key = week, notice.member.code.lower()
            students = f"{notice.waiting:,} student{'s' * (notice.waiting != 1)}"
            text = _TEXT.format(
                students=students,
                are="is" if notice.waiting == 1 else "are",
                week=f"{week.day} {week:%B}",
                url=settings.web.url,
            )
            subject = f"{students} to contact this week"
            # Noted first, so that neither a kill nor a second command can send it twice.
            if not store.write("INSERT OR IGNORE INTO mails VALUES (?, ?)", *key):
                continue
            try:
                sent += server.send(mail.Mail(str(notice.member.email), subject, text), now)
            except StillhereError as error:
                if not isinstance(error, TransientError):
                    store.write("DELETE FROM mails WHERE week_of = ? AND staff = ?", *key)
                faults.append(f"{notice.member.code} ({error})")
    done = f"Mailed {sent:,} of the staff about the week of {week}."
    if faults:
        raise StillhereError(
            f"{done} The mail failed for {name_some(faults)}. `stillhere send` tries "
            "again those that certainly did not go."
        )
    return done


def _due(settings: Settings, report: pages.Report, store: Store) -> list[Notice]:
    assert report.listed_on
    members = staff.read(settings.web.staff)
    had = store.read("SELECT staff FROM mails WHERE week_of = ?", report.week_of)
    done = {
        entry.student_id
        for entry in store.recent(CONTACT, report.listed_on, None)
        if not entry.is_undone and entry.what not in ("no answer", LIFTING)
    }
    notices = (
        Notice(
            member, len({s for p in report.caseloads(member, members) for s in p.waiting} - done)
        )
        for member in members
        if member.email and (member.code.lower(),) not in had
    )
    return [notice for notice in notices if notice.waiting]
