"""The source events: any table of who did something in which course, and when."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

import polars as pl
from pydantic import Field

from stillhere.tasks.ingest import fingerprints
from stillhere.tasks.settings.source import Bearing
from stillhere.tasks.sources.activity import Signal, kind_of, plain_name, stage_events
from stillhere.tasks.sources.clocks import on_day
from stillhere.tasks.sources.instants import SourceZone, Times
from stillhere.tasks.sources.known_registers import REGISTERS, Register, as_events, order_in_name
from stillhere.tasks.sources.mapping import (
    COURSE,
    QUERY,
    STUDENT,
    ColumnMapping,
    DateOrder,
    first_problem,
)
from stillhere.tasks.sources.reading import Reading
from stillhere.tasks.sources.register import UNKNOWN, Meaning, sheet_of, with_meanings
from stillhere.tasks.sources.spreadsheets import ROUNDED, is_rounded, plain_id
from stillhere.tasks.sources.table_source import TableSource

if TYPE_CHECKING:
    import sqlalchemy as sa

    from stillhere.tasks.ingest.intake import Intake

Kind = Literal["home", "content", "forum", "quiz", "assignment", "other", "ignore"]
_KINDS = {"label": pl.String, "stated_kind": pl.String}
_CLASS_DATES = ["class date", "session date", "lecture date", "meeting date", "attendance date"]


class EventColumns(ColumnMapping):
    usual: ClassVar[dict[str, list[str]]] = {
        "student_id": STUDENT,
        "course_id": COURSE,
        "time": [
            *("time", "timestamp", "date time", "event time", "occurred at", "event date", "at"),
            *("when", "ts", "created at", "time created", "start time", "date", "day"),
            *_CLASS_DATES,
        ],
        "date": ["date", *_CLASS_DATES],
        "count": ["count", "clicks", "events", "views", "hits", "n"],
        "kind": [
            "kind",
            "event",
            "event type",
            "event name",
            "type",
            "activity type",
            "action",
            "tool",
        ],
        "item": ["item", "item id", "object id", "content id", "resource id", "page id"],
        "room": [
            "room",
            "room id",
            "room code",
            "reader",
            "reader id",
            "card reader",
            "door",
            "venue",
            "location",
        ],
        "attended": ["attended", "present", "attendance", "attendance status", "status"],
    }

    student_id: str | None = Field(default=None, description="The student's id.")
    course_id: str | None = Field(default=None, description="The course's code.")
    time: str | None = Field(default=None, description="The date, with or without a time of day.")
    date: str | None = Field(default=None, description="The date, where time is only a clock.")
    count: str | None = Field(default=None, description="How many events the row stands for.")
    kind: str | None = Field(default=None, description="What sort of event it is.")
    item: str | None = Field(default=None, description="The number of the page or resource.")
    room: str | None = Field(
        default=None, description="For attendance, the room or the card reader."
    )
    attended: str | None = Field(
        default=None, description="Present or absent, in a register that lists the absent too."
    )


class EventsSource(TableSource):
    replaced_on_upgrade: ClassVar[bool] = True

    course_id: Annotated[str | None, Bearing.FIXED] = Field(
        default=None, description="The course, for a table with no column for it."
    )
    columns: Annotated[EventColumns, Bearing.FIXED] = Field(
        default=EventColumns(), description="Headers that are not among the usual ones."
    )
    signal: Annotated[Signal, Bearing.WHERE_USED] = "lms"
    kinds: Annotated[dict[str, Kind], Bearing.MENDED] = Field(
        default={},
        description="What values of the kind column mean: home, content, forum, quiz, assignment, "
        "other, or ignore.",
    )
    register_marks: Annotated[dict[str, Meaning], Bearing.WHERE_USED] = Field(
        default={},
        description="What values of the attended column mean: present, absent, or ignore.",
    )
    date_order: DateOrder = None
    timezone: SourceZone = None

    @property
    def uses(self) -> dict[str, Bearing]:
        return {"timezone": Bearing.WHERE_USED}

    def own_settings(self) -> Iterator[tuple[str, Bearing, Any]]:
        """Of the signal, only whether it makes a register of the table bears on the rows."""
        for key, bearing, value in super().own_settings():
            yield key, bearing, (self._is_register or None) if key == "signal" else value

    def reinterpret(self, intake: "Intake") -> None:
        kinds = pl.DataFrame(list(self._kinds.items()), _KINDS, orient="row")
        intake.db.execute("history/event_kinds", kinds=kinds, source=intake.name)

    def read(self, intake: "Intake") -> None:
        files = dict(sorted(self.files(intake).items()))
        # A pull that goes by a cursor holds only some of the rows, so it is not tracked as a file.
        is_pull = bool(self.url_env and intake.memory.cursors)
        changed = {n for n, path in files.items() if is_pull or intake.changed(path, may_grow=True)}

        def events() -> Iterator[pl.DataFrame]:
            # A later file may correct a register, so it is read again along with that.
            is_register = False
            for name, path in files.items():
                for rows in (
                    self._events(intake, name, path) if name in changed or is_register else ()
                ):
                    is_register |= rows["is_absent"].count() > 0
                    yield rows

        names = {Path(key).name for key in intake.before.files} | {p.name for p in files.values()}
        is_several = len(files) > 1 or len(names) > 1
        stage_events(intake, events(), self._ignored, has_several_files=is_several)

    def pull(
        self, intake: "Intake", connection: "sa.Connection", query: "sa.TextClause"
    ) -> "sa.Executable":
        import sqlalchemy as sa

        from stillhere.tasks.sources.queries.increments import latest_rows
        from stillhere.tasks.sources.queries.subqueries import rows_of

        rows = rows_of(query, connection.dialect)
        titles = list(connection.execute(rows.where(sa.false())).keys())
        columns = self.columns.wanted(QUERY, intake.name, self._required(), ())
        header = columns.header([titles])
        columns.check(header)
        # A register is corrected in place, long after the session.
        if self._is_register and "attended" in header.places:
            return query
        [place] = header.places["date" if self.columns.date else "time"]
        return latest_rows(intake, connection, rows, sa.column(titles[place]))

    @property
    def _kinds(self) -> dict[str, str]:
        """By label, which is what the history keeps of a word in the column kind."""
        return {fingerprints.of_text(word.lower()): kind for word, kind in self.kinds.items()}

    @property
    def _ignored(self) -> list[str]:
        return [label for label, kind in self._kinds.items() if kind == "ignore"]

    @property
    def _is_register(self) -> bool:
        """Elsewhere a status says nothing about presence."""
        return self.signal == "attendance" or bool(self.columns.attended)

    def _required(self) -> list[str]:
        return ["student_id", "time", *([] if self.course_id else ["course_id"])]

    def _events(self, intake: "Intake", name: str, path: Path) -> Iterator[pl.DataFrame]:
        label = pl.col("kind")
        sheet = pl.when(self._is_register).then(sheet_of(name, intake.settings.timezone))
        for rows in self._rows(intake, name, path):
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
                problem=first_problem(faults),
                lms_course_id=course.str.to_uppercase(),
                code=course,
                lms_user_id=plain_id(student),
                event_name=pl.coalesce(sheet, plain_name(label)),
                kind=kind_of(rows["kind"]),
                label=fingerprints.of_cells(rows["kind"].str.to_lowercase()),
                object_id=pl.coalesce(
                    self._rooms(rows), plain_id(pl.col("item")).cast(pl.Int64, strict=False)
                ),
                clicks=count.cast(pl.Int32, strict=False),
                is_absent=pl.when(pl.col("attended").is_not_null()).then(meaning == "absent"),
            )

    def _rooms(self, rows: pl.DataFrame) -> pl.Series:
        """Fingerprints, since a room's name may be a person's."""
        names = rows["room"] if self.signal == "attendance" else rows["room"].clear(rows.height)
        return fingerprints.of_cells(names.str.to_lowercase()).str.to_integer(base=16)

    def _rows(self, intake: "Intake", name: str, path: Path) -> Iterator[pl.DataFrame]:
        """The rows with `occurred_at` and `meaning`, which both depend on the whole file."""
        reading = Reading(
            intake,
            self.columns,
            path,
            self._required(),
            REGISTERS.values(),
            is_register=self._is_register,
        )
        cells = reading.batches(self.date_order)
        cells = chain([next(cells)], cells)
        order = self.date_order
        if reading.export:
            self._note_register(reading)
            cells = as_events(reading, cells, self.course_id, self.register_marks)
            cells = chain([first := next(cells)], cells)
            order = order or order_in_name(name, first["time"])
        lacking = pl.DataFrame(schema={key: pl.String for key, _ in self.columns})

        def untimed() -> Iterator[pl.DataFrame]:
            for some in cells:
                batch = pl.concat([some, lacking], how="diagonal")
                if intake.has_older_rows:
                    intake.use("kinds", [*batch["kind"].drop_nulls().unique(), *self.kinds])
                yield batch.with_columns(time=on_day(batch["time"], batch["date"]))

        times = Times(intake, name, order, self.timezone)
        is_register = self._is_register or bool(reading.export)
        with times.of_batches(untimed(), "time") as (whole, batches):
            marks = whole.select("attended").unique().collect(engine="streaming")
            for rows in batches:
                timed = rows.rename({"seconds": "occurred_at"})
                yield self._marked(intake, timed, marks if is_register else None)

    def _note_register(self, reading: Reading[Register]) -> None:
        intake = reading.intake
        assert reading.export
        # Older releases took any export's columns by their usual headers.
        if intake.before.assumptions is None and reading.is_read_anew():
            intake.misread.add("columns")
        if "signal" not in self.model_fields_set:
            text = (
                f"{reading.file} is {reading.export.title}. Unless its signal says so, it is "
                "taken for the learning platform's activity."
            )
            # Of two sources with one signal, only one would count on each day.
            has_rival = any(
                source.has_activity and not source.registrar
                for name, source in intake.settings.sources.items()
                if name != intake.name and name not in intake.settings.signals
            )
            reading.ask("signal", text, stops=has_rival, signal="attendance")

    def _marked(
        self, intake: "Intake", rows: pl.DataFrame, marks: pl.DataFrame | None
    ) -> pl.DataFrame:
        """Add `meaning`, and leave out the rows that say nothing. Only a register has `marks`."""
        if rows["attended"].count():
            intake.use("signal")
        if marks is None:
            return rows.with_columns(attended=None, meaning=pl.lit("present"))
        meanings = with_meanings(marks, self.register_marks)
        intake.use("register_marks", meanings.drop_nulls()["attended"])
        marked = rows.join(meanings, "attended", nulls_equal=True, maintain_order="left").remove(
            pl.col("meaning") == "ignore", pl.col("problem").is_null()
        )
        intake.exclude("not marked in the register", rows.height - marked.height)
        return marked
