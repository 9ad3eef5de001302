"""What is recorded on the web or mailed, in SQLite, which takes writes even during a night.

Each call opens the file afresh, so a server never goes on writing to one that has been replaced.
"""

import json
import sqlite3
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any

from stillhere import sql
from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.settings.outreach import LIFTING, REQUEST

CONTACT, CONCERN, SWITCH = "contact", "concern", "switch"
# The tables that a backup holds. The other has only who is signed in.
KEPT = ("entries", "looks", "mails", "deliveries")
OF_STUDENTS = ("entries", "looks", "deliveries")
_FORMAT = 2
_WAIT_SECONDS = 30
# SQLite's own wait polls, and under load it would starve some of one process's threads.
_WRITING = threading.Lock()


@dataclass(frozen=True)
class Entry:
    id: str
    kind: str
    student_id: str
    course_id: str | None
    # An outcome, or one of the fixed concerns.
    what: str
    made_by: str
    # In UTC, and then as the local day.
    made_at: datetime
    made_on: date
    follow_up_on: date | None = None
    is_undone: bool = False


@dataclass(frozen=True)
class Store:
    path: Path

    @property
    def exists(self) -> bool:
        return self.path.exists()

    def add(self, entry: Entry) -> None:
        """It is on disk when this returns. An id that is sent again adds nothing."""
        self.write("INSERT OR IGNORE INTO entries VALUES (?,?,?,?,?,?,?,?,?,?)", *astuple(entry))

    def undo(self, ids: Collection[str]) -> None:
        if ids and self.exists:
            self.write(f"UPDATE entries SET is_undone = 1 WHERE id IN {EACH}", listed(ids))

    def entry(self, entry_id: str) -> Entry | None:
        return next(iter(self._entries("id = ?", entry_id)), None)

    def contacts(self) -> list[Entry]:
        return self._entries("kind = ?", CONTACT)

    def recent(self, kind: str, since: date, students: Collection[str] | None) -> list[Entry]:
        """For some students, or for all."""
        if students is None:
            return self._entries("kind = ? AND made_on >= ?", kind, since)
        test = f"student_id IN {EACH} AND +kind = ? AND made_on >= ?"
        return self._entries(test, listed(students), kind, since)

    def note_look(self, at: datetime, staff: str, page: str, student_id: str | None) -> None:
        self.write(
            "INSERT OR IGNORE INTO looks VALUES (?, ?, ?, ?)", at, staff, page, student_id or ""
        )

    def expire(self, until: date, spared: Collection[str]) -> None:
        """As sql/outreach/contacts/expire.sql does in the warehouse."""
        if self.exists:
            others = f"student_id NOT IN {EACH}"
            entries = f"DELETE FROM entries WHERE made_on <= ? AND {others} AND what NOT IN (?, ?)"
            self.write(f"{entries} AND kind <> ?", until, listed(spared), REQUEST, LIFTING, SWITCH)
            for table, day in (("looks", "date(at)"), ("deliveries", "as_of")):
                old = f"DELETE FROM {table} WHERE {day} <= ? AND {others}"
                self.write(old, until, listed(spared))

    def students(self) -> list[str]:
        every = " UNION ".join(f"SELECT student_id FROM {table}" for table in OF_STUDENTS)
        return [student for (student,) in self.read(every)]

    def rows_of(self, students: Collection[str]) -> dict[str, list[dict[str, Any]]]:
        """All that `erase` would take, by table."""
        if not self.exists:
            return {}
        with self._connected() as connection:
            connection.row_factory = sqlite3.Row
            found = {
                table: connection.execute(
                    f"SELECT * FROM {table} WHERE student_id IN {EACH}", [listed(students)]
                ).fetchall()
                for table in OF_STUDENTS
            }
        return {table: list(map(dict, rows)) for table, rows in found.items() if rows}

    def count(self, students: Collection[str]) -> int:
        return sum(map(len, self.rows_of(students).values()))

    def erase(self, students: Collection[str]) -> None:
        """Delete their rows, and the bytes that those leave."""
        if self.exists:
            for table in OF_STUDENTS:
                self.write(f"DELETE FROM {table} WHERE student_id IN {EACH}", listed(students))
            self.write("VACUUM")
            self.write("PRAGMA wal_checkpoint(TRUNCATE)")

    def merge(self, table: str, rows: Sequence[Sequence[Any]]) -> None:
        """Add many rows at once. Those that are here already are the newer."""
        if rows:
            statement = f"INSERT OR IGNORE INTO {table} VALUES ({','.join('?' * len(rows[0]))})"
            with _WRITING, self._connected() as connection:
                connection.execute("BEGIN IMMEDIATE")
                connection.executemany(statement, map(_stored, rows))
                connection.execute("COMMIT")

    def whole(self, table: str) -> tuple[list[str], list[Any]]:
        """A table's columns and rows."""
        with self._connected() as connection:
            rows = connection.execute(f"SELECT * FROM {table}")
            return [column[0] for column in rows.description], rows.fetchall()

    def read(self, statement: str, *values: object) -> list[Any]:
        if not self.exists:
            return []
        with self._connected() as connection:
            return connection.execute(statement, _stored(values)).fetchall()

    def write(self, statement: str, *values: object) -> int:
        with _WRITING, self._connected() as connection:
            return connection.execute(statement, _stored(values)).rowcount

    @contextmanager
    def held_open(self) -> Iterator[None]:
        """For a server. Closing the last connection empties the log, which would slow each call."""
        with self._connected():
            yield

    def _entries(self, test: str, *values: object) -> list[Entry]:
        return [
            _entry(*row)
            for row in self.read(f"SELECT * FROM entries WHERE {test} ORDER BY made_at", *values)
        ]

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(exist_ok=True)
            opened = sqlite3.connect(self.path, _WAIT_SECONDS, isolation_level=None)
            with closing(opened) as connection:
                connection.executescript("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")
                (found,) = connection.execute("PRAGMA user_version").fetchone()
                if found > _FORMAT:
                    raise StillhereError(f"{self.path} was written by a newer stillhere; upgrade.")
                if found < _FORMAT:
                    connection.executescript(sql.read("web/store"))
                yield connection
        except (sqlite3.Error, OSError) as error:
            reason = getattr(error, "sqlite_errorname", None) or "no access"
            raise StillhereError(
                f"{self.path} cannot be used ({reason}). Check the disk and the folder's "
                "permissions. If it is damaged, move web/ away, and restore the last backup."
            ) from None


EACH = "(SELECT value FROM json_each(?))"


def _entry(*row: Any) -> Entry:
    *texts, at, day, follow_up, is_undone = row
    times = (
        datetime.fromisoformat(at),
        date.fromisoformat(day),
        follow_up and date.fromisoformat(follow_up),
    )
    values: list[Any] = [*texts, *times, bool(is_undone)]
    return Entry(*values)


def listed(texts: Collection[str]) -> str:
    return json.dumps(list(texts))


def _stored(values: Sequence[object]) -> list[object]:
    return [value.isoformat() if isinstance(value, date) else value for value in values]
