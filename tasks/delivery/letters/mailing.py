"""Mailing last night's messages: each at most once, and none that has ceased to be right."""

import secrets
import time
from collections import Counter
from collections.abc import Callable
from datetime import date, datetime, timedelta

from stillhere.tasks.advising import mail
from stillhere.tasks.advising.outbox import (
    DEFERRED,
    DROPPED,
    EXPIRED,
    NO_ADDRESS,
    READY,
    REFUSED,
    SENT,
    UNCERTAIN,
    WAITING,
    Outbox,
)
from stillhere.tasks.advising.store import Store
from stillhere.tasks.base.errors import StillhereError, TransientError
from stillhere.tasks.delivery.letters import drafts
from stillhere.tasks.delivery.letters.drafts import Message
from stillhere.tasks.delivery.letters.wording import Writer
from stillhere.tasks.settings import Settings

# The wait before each pass. The second is for those that the server put off.
PASS_SECONDS = (0, 5)
# So many in a row that fail show a fault of the server's, and the rest are kept for later.
_MOST_FAULTS = 20
_SAID = {
    SENT: "sent",
    UNCERTAIN: "may have gone, and will not be tried again",
    READY: "not tried yet",
    DEFERRED: "put off by the server",
    REFUSED: "refused by the server",
    NO_ADDRESS: "with no address of their own in the directory",
    DROPPED: "dropped, as no longer right",
    EXPIRED: "out of date",
}


def send(settings: Settings, clock: Callable[[], datetime]) -> str:
    """Say what has become of last night's messages. It is an error if any is still waiting."""
    as_of, box = clock().date() - timedelta(1), Outbox(Store(settings.web_store))
    box.close_before(as_of)
    if not (due := box.waiting_for_mail(as_of)):
        return f"No message to a student is waiting from the night of {as_of}."
    mailing = _Mailing(settings, box, Writer(settings), as_of, clock)
    messages = [it for it in drafts.of_night(settings, as_of)[1] if it.state in WAITING]
    messages = [it for it in messages if _id(it) in due]
    lacking = sum(not it.address for it in messages)
    # These wait for the file to be corrected.
    is_file_wrong = lacking > max(1, len(messages) / 2)
    for wait in PASS_SECONDS:
        due = box.waiting_for_mail(as_of)
        if waiting := [
            it for it in messages if _id(it) in due and (it.address or not is_file_wrong)
        ]:
            time.sleep(wait)
            mailing.go_through(waiting)
    states = box.states(as_of)
    counts = Counter(states.get(_id(it)) for it in messages)
    said = "; ".join(
        f"{counts[state]:,} {words}" for state, words in _SAID.items() if counts[state]
    )
    done = f"Messages to students from the night of {as_of}: {said or 'none is published'}."
    if counts[READY] or counts[DEFERRED]:
        fault = f"The last fault was that {mailing.last_fault}."
        if is_file_wrong:
            fault = f"{settings.report.directory} has no address for most of them; correct it."
        raise StillhereError(
            f"{done} {fault} Do `stillhere send` again today, or those that wait will expire."
        )
    return done


def _id(message: Message) -> str:
    return message.draft.student_id


class _Mailing:
    def __init__(
        self,
        settings: Settings,
        box: Outbox,
        writer: Writer,
        as_of: date,
        clock: Callable[[], datetime],
    ) -> None:
        self._settings, self._box, self._writer = settings, box, writer
        self._as_of, self._clock = as_of, clock
        self._next_at = 0.0
        self.last_fault = ""

    def go_through(self, messages: list[Message]) -> None:
        faults = 0
        with mail.connected(self._settings.mail) as server:
            for message in messages:
                if state := self._why_not(message):
                    self._box.take(self._as_of, _id(message), state)
                    continue
                faults = 0 if self._mail(server, message) else faults + 1
                if faults == _MOST_FAULTS:
                    raise StillhereError(
                        f"{faults} messages in a row failed, the last since {self.last_fault}. "
                        "Check the server and per_minute under [mail], and do `stillhere send` "
                        "again today for the rest."
                    )

    def _why_not(self, message: Message) -> str | None:
        if not message.address:
            return NO_ADDRESS
        time.sleep(max(0, self._next_at - time.monotonic()))
        if self._clock().date() > self._as_of + timedelta(1):
            return EXPIRED
        return DROPPED if self._box.wants_none(message.ids, self._as_of) else None

    def _mail(self, server: mail.Server, message: Message) -> bool:
        self._next_at = time.monotonic() + 60 / self._settings.mail.per_minute
        key, token = (self._as_of, _id(message)), secrets.token_urlsafe(18)
        stop_url = f"{self._settings.web.url}/stop/{token}"
        letter = self._writer.write(message.draft, stop_url)
        try:
            made = mail.Mail(
                str(message.address), letter.subject, letter.text, letter.html, stop_url
            )
            # Noted at the last moment, so that a kill leaves as little in doubt as can be.
            server.send(made, self._clock(), lambda: self._box.take(*key, UNCERTAIN, token))
            state = SENT
        except mail.NotSent as error:
            self.last_fault, state = str(error), REFUSED if error.is_final else DEFERRED
            self._box.take(*key, state)
        except TransientError as error:
            self.last_fault, state = str(error), UNCERTAIN
        self._box.conclude(token, state)
        return state == SENT
