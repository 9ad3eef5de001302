"""What is remembered of each source between nights."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import polars as pl
from pydantic import BaseModel

from stillhere.tasks.ingest import older_memory
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import Warehouse, state

_PREFIX = "source:"


class Cursor(BaseModel, frozen=True):
    """How far a database's table that only grows has been read."""

    # The last id that was read or, in a table with no ids, the day on which the overlap begins.
    position: int | date
    # What will show that the table has changed before that position: the newest time that was
    # read, or the number of rows before that day.
    check: int | None
    # The position says nothing about the rows of another query.
    query: str = ""
    # The column of times, and its first day. A purge moves that on.
    oldest: tuple[str, date] | None = None
    # Fewer rows were left than the pull before had counted, as when one course's are deleted.
    has_shrunk: bool = False

    def keeps_rows_of(self, earlier: "Cursor | None") -> bool:
        """Whether the same query still gives the rows that it gave, as far as can be told."""
        if not (earlier and earlier.oldest and self.oldest and earlier.query == self.query):
            return False
        (column, first), (old_column, old_first) = self.oldest, earlier.oldest
        return column == old_column and first <= old_first and not self.has_shrunk


class File(BaseModel):
    """A file as it was last read."""

    # Its size, and the times at which it was modified and changed.
    stamp: tuple[int, int, int]
    # Its SHA-1. Releases before 0.3 took none of Moodle's log.
    content: str | None
    # A digest of the code and the settings that read it.
    read_with: str = ""
    # Its rows were accepted as other settings had read them, so it is not read again.
    is_settled: bool = False


class Version(BaseModel):
    """The dates that were given to the extract or the gradebook in a file."""

    content: str
    dates: list[date]
    # The source's extract_date at the time.
    setting: date | None = None
    undated_courses: list[str] = []
    # When the file was last saved, in Unix seconds.
    saved_at: float | None = None


class Assumptions(BaseModel):
    """What the stored rows were taken to mean, beyond what the settings say outright."""

    # The settings that they needed, each with the fingerprints of the keys that they looked up.
    used: dict[str, set[str]] = {}
    # The course that was given to a Moodle log that names none.
    log_course: str | None = None
    # For the Logs report: each course's day in a download whose order of day and month was worked
    # out, and the order; the calendars that gave years to dates with none; and the courses that
    # downloads' names gave.
    doubtful_days: dict[str, tuple[date, str]] = {}
    calendars: dict[str, tuple[date | None, date | None]] = {}
    named_courses: dict[str, str] = {}
    # For xAPI: the systems whose accounts were taken to be the students'.
    home_pages: set[str] = set()


class PieceRead(BaseModel):
    """The newest download that had a piece of work. Times are in Unix seconds."""

    # The file's name without its date and time.
    series: str
    seen_until: int


class Memory(BaseModel):
    # What the source was, which still holds once it has left the settings.
    origin: str | None = None
    continuous: bool = True
    has_activity: bool = True

    # How it was last read: a digest of the code, and fingerprints of each setting's value.
    code: str = ""
    settings: dict[str, set[str]] = {}
    # Releases before 0.3 noted none.
    assumptions: Assumptions | None = Assumptions()
    # The zone in which the Logs report's clock was read.
    zone: str | None = None

    files: dict[str, File] = {}
    cursors: dict[str, Cursor] = {}
    # Some stored rows came from a file that was since overwritten, or a table that was purged.
    is_only_copy: bool = False

    # The header that each column had in the last file that was read.
    columns: dict[str, str] = {}
    # By the file's name.
    versions: dict[str, Version] = {}
    # The dates of the extracts that were retracted.
    retracted: set[date] = set()
    # For each course, the last day on which its undated extract was saved unchanged.
    confirmed: dict[str, date] = {}
    # The times of each course's first export and of its latest, in Unix seconds.
    courses_read_at: dict[str, tuple[int, int]] = {}
    # By course and piece of work, where each may have a file of its own.
    piece_reads: dict[str, dict[str, PieceRead]] = {}
    # The columns that each of Moodle's tables lacks. A file that has not changed is not opened.
    lacking_columns: dict[str, list[str]] = {}
    # Each course that has downloads of its own, with Moodle's id for it if they show one.
    downloaded_courses: dict[str, list[str]] = {}

    def for_a_new_history(self) -> "Memory":
        """What still holds if all rows are read afresh: the days on which files were delivered."""
        kept = self.model_dump(include={"versions", "retracted", "confirmed"})
        return Memory.model_validate(kept)

    def start_reading_again(self) -> None:
        """Have the next read take all that is there, and add it to the stored rows."""
        self.files, self.cursors, self.versions, self.courses_read_at = {}, {}, {}, {}
        self.lacking_columns, self.downloaded_courses, self.is_only_copy = {}, {}, True
        self.piece_reads = {}


def recall(db: Warehouse, settings: Settings, name: str) -> Memory:
    stored: dict[str, Any] = state.recall(db, _PREFIX + name, {})
    if "state" in stored:
        stored = older_memory.migrated(db, settings, name, stored)
    return Memory.model_validate(stored)


def last_reads(db: Warehouse, settings: Settings) -> pl.DataFrame:
    """When each course, and each piece that has a time of its own, was last read for its work."""
    reads: list[tuple[str, str, str | None, int]] = []
    for source in settings.sources:
        known = recall(db, settings, source)
        for course, (_, last) in known.courses_read_at.items():
            reads.append((source, course, None, last))
        for course, pieces in known.piece_reads.items():
            reads += [(source, course, key, piece.seen_until) for key, piece in pieces.items()]
    keys = dict.fromkeys(["source", "lms_course_id", "assessment_id"], pl.String)
    return pl.DataFrame(reads, {**keys, "read_at": pl.Int64}, orient="row")


def remember(db: Warehouse, name: str, memory: Memory) -> None:
    state.remember(db, _PREFIX + name, memory.model_dump(mode="json", exclude_defaults=True))


def erase(db: Warehouse, name: str) -> None:
    db.delete("state", pl.DataFrame({"key": _PREFIX + name}))


def rename(db: Warehouse, old: str, new: str) -> None:
    state.remember(db, _PREFIX + new, state.recall(db, _PREFIX + old))
    erase(db, old)


def names(db: Warehouse) -> Iterator[str]:
    """Every source that has been read, whether or not it is still in the settings."""
    for (key,) in db.connection.table("state").select("key").fetchall():
        if key.startswith(_PREFIX):
            yield key.removeprefix(_PREFIX)
