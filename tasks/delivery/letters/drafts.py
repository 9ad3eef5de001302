"""A night's published messages, with what the directory says of each student."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import polars as pl

from stillhere.tasks.advising.outbox import WAITING, Outbox
from stillhere.tasks.advising.store import Store
from stillhere.tasks.delivery.letters.wording import Draft, Item
from stillhere.tasks.delivery.report.published import reading
from stillhere.tasks.delivery.report.students import directory
from stillhere.tasks.settings import Settings


@dataclass(frozen=True)
class Message:
    draft: Draft
    state: str
    # Every id that its student has had.
    ids: list[str]
    address: str | None


def of_night(settings: Settings, as_of: date | None) -> tuple[date, list[Message]]:
    """With no date, those of the last one that was run."""
    with reading(settings, as_of) as published:
        rows, day = published.rows("messages"), published.as_of
    return day, list(_messages(settings, day, rows))


def _messages(settings: Settings, as_of: date, rows: pl.DataFrame) -> Iterator[Message]:
    states = Outbox(Store(settings.web_store)).states(as_of)
    people = directory.to_write_to(settings, rows["student_id"])
    rows = rows.join(people, "student_id", how="left", maintain_order="left")
    for row in rows.iter_rows(named=True):
        student, items = row["student_id"], [Item(**item) for item in row["items"]]
        draft = Draft(student, items, row["wording"], row["greeting"], row["language"])
        state = states.get(student, row["state"]) if row["state"] in WAITING else row["state"]
        yield Message(draft, state, row["ids"], row["email"])


def are_published(settings: Settings) -> bool:
    """Whether the published states are those of the outbox."""
    box = Outbox(Store(settings.web_store))
    with reading(settings, None) as published:
        rows = published.rows("open_messages")
    states = {day: box.states(day) for day in rows["as_of"].unique()}
    return all(states[day].get(student, state) == state for day, student, state in rows.rows())
