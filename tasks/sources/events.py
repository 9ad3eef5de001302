"""The source events: any table of who did something in which course, and when."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal

import polars as pl
import polars.selectors as cs
from pydantic import Field

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.sources.activity import Signal, kind_of, plain_name, stage_events
from stillhere.tasks.sources.clocks import on_day
from stillhere.tasks.sources.instants import SourceZone, Times
from stillhere.tasks.sources.mapping import COURSE, QUERY, STUDENT, ColumnMapping, DateOrder
from stillhere.tasks.sources.queries.cursor import Cursor
from stillhere.tasks.sources.register import UNKNOWN, Meaning, with_meanings
from stillhere.tasks.sources.spreadsheets import ROUNDED, is_rounded, plain_id
from stillhere.tasks.sources.table_source import TableSource

if TYPE_CHECKING:
    import sqlalchemy as sa

    from stillhere.tasks.ingest.intake import Intake

Kind = Literal["home", "content", "forum", "quiz", "assignment", "other", "ignore"]


class EventColumns(ColumnMapping):
    usual: ClassVar[dict[str, list[str]]] = {
        "student_id": STUDENT,
        "course_id": COURSE,
        "time": [
            *("time", "timestamp", "date time", "event time", "occurred at", "event date", "at"),
            *("when", "ts", "created at", "time created", "start time", "date", "day"),
        ],
        "date": ["date", "session date"],
        "count": ["count", "clicks", "events", "views", "hits", "n"],
        "kind": ["kind", "event", "event type", "event name", "type", "activity type", "action"],
        "item": ["item", "item id", "object id", "content id", "resource id", "page id"],
        "attended": ["attended", "present", "attendance", "attendance status", "status"],
    }

    student_id: str | None = Field(default=None, description="The student's id.")
    course_id: str | None = Field(default=None, description="The course's code.")
    time: str | None = Field(default=None, description="The date, with or without a time of day.")
    date: str | None = Field(default=None, description="The date, where time is only a clock.")
    count: str | None = Field(default=None, description="How many events the row stands for.")
    kind: str | None = Field(default=None, description="What sort of event it is.")
    item: str | None = Field(default=None, description="The number of the page or resource.")
    attended: str | None = Field(
        default=None, description="Present or absent, in a register that lists the absent too."
    )


class EventsSource(TableSource):
    course_id: str | None = Field(
        default=None, description="The course, for a table with no column for it."
    )
    columns: EventColumns = Field(
        default=EventColumns(), description="Headers that are not among the usual ones."
    )
    signal: Signal = "lms"
    kinds: dict[str, Kind] = Field(
        default={},
        description="What values of the kind column mean: home, content, forum, quiz, assignment, "
        "other, or ignore.",
    )
    register_marks: dict[str, Meaning] = Field(
        default={},
        description="What values of the attended column mean: present, absent, or ignore.",
    )
    date_order: DateOrder = None
    timezone: SourceZone = None

    def read(self, intake: "Intake") -> None:
        files = dict(sorted(self.files(intake).items()))
        changed = {name for name, path in files.items() if intake.changed(path)}
        intake.start_afresh_if_possible()
        self._refuse_another_zone(intake)

        def events() -> Iterator[pl.DataFrame]:
            # A later file may correct a register, so it is read again along with that.
            is_register = False
            for name, path in files.items():
                for rows in (
                    self._events(intake, name, path) if name in changed or is_register else ()
                ):
                    is_register |= rows["is_absent"].count() > 0
                    yield rows

        stage_events(intake, events())

    def pull(
        self, intake: "Intake", connection: "sa.Connection", query: "sa.TextClause"
    ) -> "sa.Executable":
        import sqlalchemy as sa

        from stillhere.tasks.sources.queries.increments import latest_rows

        rows = sa.select(sa.text("*")).select_from(query.columns().subquery("events"))
        titles = list(connection.execute(rows.where(sa.false())).keys())
        columns = self.columns.wanted(QUERY, intake.name, *self._needs())
        header = columns.header([titles])
        columns.check(header)
        # A register is corrected in place, long after the session.
        if "attended" in header.places:
            return query
        [place] = header.places["date" if self.columns.date else "time"]
        last = Cursor.take(intake.state, "pulled")
        rows, cursor = latest_rows(connection, rows, sa.column(titles[place]), last, intake.today)
        intake.state["pulled"] = cursor and cursor.model_dump(mode="json")
        return rows

    def _needs(self) -> tuple[list[str], list[str]]:
        """The columns that are required, and those that are not wanted."""
        required = ["student_id", "time", *([] if self.course_id else ["course_id"])]
        # Elsewhere a status says nothing about presence.
        is_register = self.signal == "attendance" or self.columns.attended
        return required, [] if is_register else ["attended"]

    def _events(self, intake: "Intake", name: str, path: Path) -> Iterator[pl.DataFrame]:
        label = pl.col("kind")
        meanings = {value.lower(): kind for value, kind in self.kinds.items()}
        stated = label.str.to_lowercase().replace_strict(
            meanings, default=None, return_dtype=pl.String
        )
        for rows in self._rows(intake, name, path, stated):
            student, meaning = pl.col("student_id"), pl.col("meaning")
            count = plain_id(pl.col("count").fill_null("1")).cast(pl.UInt32, strict=False)
            count = pl.when(meaning == "present").then(count).when(meaning == "absent").then(0)
            is_count = (count <= 100_000).fill_null(False)
            faults = {
                ROUNDED: is_rounded(student),
                "the time cannot be read": pl.col("occurred_at").is_null(),
                UNKNOWN: meaning.is_null(),
                "the count is not a whole number up to 100,000": ~is_count,
            }
            course = plain_id(pl.col("course_id")).fill_null(pl.lit(self.course_id, pl.String))
            yield rows.select(
                *("row", "occurred_at"),
                file=pl.lit(name),
                problem=pl.coalesce(
                    "problem", *(pl.when(test).then(pl.lit(say)) for say, test in faults.items())
                ),
                lms_course_id=course.str.to_uppercase(),
                code=course,
                lms_user_id=plain_id(student),
                event_name=plain_name(label),
                kind=pl.coalesce(stated, kind_of(label)),
                object_id=plain_id(pl.col("item")).cast(pl.Int64, strict=False),
                clicks=count.cast(pl.Int32, strict=False),
                is_absent=pl.when(pl.col("attended").is_not_null()).then(meaning == "absent"),
            )

    def _rows(
        self, intake: "Intake", name: str, path: Path, stated: pl.Expr
    ) -> Iterator[pl.DataFrame]:
        """The rows with `occurred_at` and `meaning`, which both depend on the whole file."""

        def untimed() -> Iterator[pl.DataFrame]:
            for batch in self.columns.batches(path, intake.name, *self._needs()):
                rows = batch.remove(stated == "ignore")
                intake.exclude("a kind that is ignored", batch.height - rows.height)
                yield rows.with_columns(time=on_day(rows["time"], rows["date"]))

        times = Times(name, self.date_order, self.timezone, intake.settings.timezone)
        with times.of_batches(untimed(), "time") as (whole, batches):
            marks = (
                whole.select(cs.by_name("attended", require_all=False))
                .unique()
                .collect(engine="streaming")
            )
            for rows in batches:
                yield self._marked(intake, rows.rename({"seconds": "occurred_at"}), marks)

    def _marked(self, intake: "Intake", rows: pl.DataFrame, marks: pl.DataFrame) -> pl.DataFrame:
        """Add `meaning`, and leave out the rows of a register that say nothing."""
        if "attended" not in rows.columns:
            return rows.with_columns(attended=None, meaning=pl.lit("present"))
        meanings = with_meanings(marks, self.register_marks)
        marked = rows.join(meanings, "attended", nulls_equal=True, maintain_order="left").remove(
            pl.col("meaning") == "ignore", pl.col("problem").is_null()
        )
        intake.exclude("not marked in the register", rows.height - marked.height)
        return marked

    def _refuse_another_zone(self, intake: "Intake") -> None:
        """Rows read in another zone would be stored beside those they were meant to replace."""
        zones = [self.timezone, intake.settings.timezone]
        if intake.state.setdefault("zones", zones) != zones and not intake.replaces_history:
            raise SettingsError(
                f"The stored rows of source {intake.name} were read with another timezone; put it "
                "back, or load them afresh in a new project folder."
            )
        intake.state["zones"] = zones
