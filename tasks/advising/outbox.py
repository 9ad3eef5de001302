"""What became of each message to a student, and who wants none.

It is in the web server's store, which a restore does not turn back. Only a row that a night put
here can be mailed, and taking it is one atomic step, so nothing is mailed twice.
"""

import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from stillhere.tasks.advising.store import CONTACT, EACH, SWITCH, Entry, Store, listed
from stillhere.tasks.base.seeds import sha256
from stillhere.tasks.settings.messages import CRM, MAIL
from stillhere.tasks.settings.outreach import REQUEST

READY, DEFERRED = WAITING = ("ready", "deferred")
SENT, UNCERTAIN, REFUSED, NO_ADDRESS = "sent", "uncertain", "refused", "no address"
DROPPED, EXPIRED, HANDED_OVER, OFFERED = "dropped", "expired", "handed over", "offered"
# The fewest days from one message to the next, and from an adviser's call to a message.
REST_DAYS = 7
COLUMNS = ["as_of", "student_id", "kind", "course_id", "state", "channel"]
_ON, _OFF = "on", "off"
_IS_WAITING = f"state IN {WAITING}"


@dataclass(frozen=True)
class Outbox:
    store: Store

    def add(self, rows: Sequence[Sequence[object]]) -> None:
        """Rows with the COLUMNS. One that is here already stays as it is."""
        self.store.merge("deliveries", [(*row, None) for row in rows])

    def since(self, first: date) -> list[tuple[Any, ...]]:
        query = f"SELECT {', '.join(COLUMNS)} FROM deliveries WHERE as_of >= ?"
        return [(date.fromisoformat(day), *rest) for day, *rest in self.store.read(query, first)]

    def states(self, as_of: date) -> dict[str, str]:
        query = "SELECT student_id, state FROM deliveries WHERE as_of = ?"
        return dict(self.store.read(query, as_of))

    def take(self, as_of: date, student_id: str, state: str, token: str | None = None) -> bool:
        """Move a waiting message on. False if another command has done so first."""
        change = "UPDATE deliveries SET state = ?, token = ? WHERE as_of = ? AND student_id = ?"
        values = state, token and sha256(token), as_of, student_id
        return bool(self.store.write(f"{change} AND {_IS_WAITING}", *values))

    def conclude(self, token: str, state: str) -> None:
        """Record the server's answer to a message that was taken with this token."""
        self.store.write("UPDATE deliveries SET state = ? WHERE token = ?", state, sha256(token))

    def waiting_for_mail(self, as_of: date) -> set[str]:
        """A night on which nothing was to send them is among these, but not a CRM's."""
        query = f"SELECT student_id FROM deliveries WHERE as_of = ? AND {_IS_WAITING}"
        return {each for (each,) in self.store.read(f"{query} AND channel IS NOT ?", as_of, CRM)}

    def close_before(self, as_of: date) -> None:
        if self.store.exists:
            state = "CASE channel WHEN ? THEN ? WHEN ? THEN ? ELSE ? END"
            change = f"UPDATE deliveries SET state = {state} WHERE as_of < ? AND {_IS_WAITING}"
            self.store.write(change, MAIL, EXPIRED, CRM, HANDED_OVER, OFFERED, as_of)

    def discard(self, as_of: date, student_ids: Collection[str]) -> None:
        """Delete messages that have not been tried."""
        query = f"DELETE FROM deliveries WHERE as_of = ? AND student_id IN {EACH} AND state = ?"
        if student_ids:
            self.store.write(query, as_of, listed(student_ids), READY)

    def addressee(self, token: str) -> str | None:
        found = self.store.read("SELECT student_id FROM deliveries WHERE token = ?", sha256(token))
        return found[0][0] if found else None

    def switch(self, student_id: str, now: datetime, today: date, *, is_on: bool) -> None:
        what = _ON if is_on else _OFF
        self.store.add(Entry(uuid.uuid4().hex, SWITCH, student_id, None, what, "", now, today))

    def choices(self, ids: Collection[str] | None = None) -> list[tuple[date, str, datetime, bool]]:
        """Oldest first, as rows of message_choices."""
        entries = self.store.recent(SWITCH, date.min, ids)
        return [(each.made_on, each.student_id, each.made_at, each.what == _ON) for each in entries]

    def wants_none(self, ids: Collection[str], as_of: date) -> bool:
        """Whether a student, with all these ids, has said no or been reached since the night."""
        calls = self.store.recent(CONTACT, as_of - timedelta(REST_DAYS - 1), ids)
        if any(not it.is_undone and it.what in ("reached", "referred") for it in calls):
            return True
        if any(not it.is_undone and it.what == REQUEST and it.made_on > as_of for it in calls):
            return True
        return self.is_on(ids) is False

    def is_on(self, ids: Collection[str]) -> bool | None:
        """A student's last choice, or None if they have made none."""
        choices = self.choices(ids)
        return choices[-1][-1] if choices else None


def in_doubt(rows: Sequence[Sequence[Any]]) -> list[list[Any]]:
    """A backup's deliveries. What was waiting then may have gone since."""
    state = COLUMNS.index("state")
    return [
        [*row[:state], UNCERTAIN if row[state] in WAITING else row[state], *row[state + 1 :]]
        for row in rows
    ]
