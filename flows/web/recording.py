"""Recording a call or a concern, undoing it, and telling a page of all that has been recorded."""

from datetime import date, timedelta
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from stillhere.flows.dates import today, utc_now
from stillhere.flows.web.sessions import Visitor
from stillhere.flows.web.site import Refusal, Site
from stillhere.tasks.advising.pages import Page, Report
from stillhere.tasks.advising.staff import LECTURER
from stillhere.tasks.advising.store import CONCERN, CONTACT, Entry
from stillhere.tasks.settings.outreach import LIFTING, OUTCOMES, REQUEST

CONCERNS = (
    "Not coming to class",
    "Not handing in work",
    "Struggling with the work",
    "Has asked for help",
    "May need personal support",
)
# Anything older is in the report, so that a page need not be told of it.
UNDO_DAYS = 7
# As long as a page knows of the call that would close one.
_CONCERN_DAYS = 28
_FOLLOW_UP_DAYS = 366
NOT_YOURS = "There is nothing here that you may see."


class Change(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: str = Field(pattern=r"^[0-9a-f-]{32,36}$")


class NewEntry(Change):
    student_id: str
    what: str
    follow_up_on: date | None = None


def add(site: Site, page: Page, visitor: Visitor, new: NewEntry) -> None:
    """A course's page takes concerns, and any other takes calls."""
    if new.student_id not in page.students:
        raise Refusal(404, NOT_YOURS)
    is_course, day = page.role == LECTURER, today(site.settings)
    if new.what not in (CONCERNS if is_course else OUTCOMES.values()):
        raise Refusal(400, "That cannot be recorded here. Reload the page.")
    if new.follow_up_on and not 0 <= (new.follow_up_on - day).days <= _FOLLOW_UP_DAYS:
        raise Refusal(400, "Choose a date to follow up within the next year.")
    kind, course = (CONCERN, page.name) if is_course else (CONTACT, None)
    made = visitor.member.code, utc_now(), day
    site.store.add(Entry(new.id, kind, new.student_id, course, new.what, *made, new.follow_up_on))
    stored = site.store.entry(new.id)
    same = new.student_id, new.what, day, False
    if not stored or (stored.student_id, stored.what, stored.made_on, stored.is_undone) != same:
        raise Refusal(409, "This page is out of date. Reload it.")


def undo(site: Site, page: Page, visitor: Visitor, change: Change) -> None:
    entry = site.store.entry(change.id)
    if not entry or entry.student_id not in page.students:
        raise Refusal(404, NOT_YOURS)
    if not _may_undo(visitor, entry, today(site.settings)):
        raise Refusal(403, f"Only who recorded it can undo it, within {UNDO_DAYS} days.")
    site.store.undo([entry.id])


def live(site: Site, report: Report, page: Page, visitor: Visitor) -> dict[str, Any]:
    day, students = today(site.settings), page.students if page.folder else None
    contacts = site.store.recent(CONTACT, min(report.as_of, day) - timedelta(UNDO_DAYS), students)
    concerns = site.store.recent(CONCERN, day - timedelta(_CONCERN_DAYS), students)
    if page.role == LECTURER:
        concerns = [entry for entry in concerns if entry.course_id == page.name]
        contacts = [entry for entry in contacts if entry.what in (REQUEST, LIFTING)]
    elif concerns:
        # The report has an older call's day, and its time is needed to say whether it came after.
        days = {(entry.student_id, entry.made_on) for entry in concerns}
        older = site.store.recent(CONTACT, concerns[0].made_on, {student for student, _ in days})
        same_day = [entry for entry in older if (entry.student_id, entry.made_on) in days]
        contacts = sorted({*contacts, *same_day}, key=lambda entry: entry.made_at)

    def told(entry: Entry) -> dict[str, Any]:
        known = {
            "student_id": entry.student_id,
            "date": entry.made_on.isoformat(),
            "outcome": entry.what,
            "is_undone": entry.is_undone,
        }
        if page.role == LECTURER and entry.kind == CONTACT:
            return known
        return known | {
            "id": entry.id,
            "at": entry.made_at.isoformat(),
            "course_id": entry.course_id,
            "by": entry.made_by,
            "follow_up_on": entry.follow_up_on and entry.follow_up_on.isoformat(),
            "is_mine": _may_undo(visitor, entry, day),
        }

    return {
        "me": visitor.member.code,
        "token": visitor.token,
        "today": day.isoformat(),
        "follow_up_days": _FOLLOW_UP_DAYS,
        "kinds_of_concern": CONCERNS,
        "contacts": [told(entry) for entry in contacts if entry.student_id in page.students],
        "concerns": [told(entry) for entry in concerns if entry.student_id in page.students],
    }


def _may_undo(visitor: Visitor, entry: Entry, day: date) -> bool:
    return entry.made_by == visitor.member.code and (day - entry.made_on).days <= UNDO_DAYS
