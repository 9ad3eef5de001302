"""The source events: any table of who did something in which course, and when."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal

import polars as pl
from pydantic import Field

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.sources.activity import Signal, kind_of, plain_name, stage_events
from stillhere.tasks.sources.instants import SourceZone, unix_seconds
from stillhere.tasks.sources.mapping import COURSE, QUERY, STUDENT, ColumnMapping, DateOrder
from stillhere.tasks.sources.spreadsheets import ROUNDED, is_rounded, plain_id
from stillhere.tasks.sources.table_source import TableSource

if TYPE_CHECKING:
    import sqlalchemy as sa

    from stillhere.tasks.ingest.intake import Intake

Kind = Literal["home", "content", "forum", "quiz", "assignment", "other", "ignore"]
_MIDNIGHT = r"[ T]00:00:00(\.0+)?$"
_ABSENT = (
    r"(?i)^(no?|f(alse)?|0([.,]0+)?|a|abs?|e|u|dna"
    r"|(.*[\W_])?(absen.*|(un)?excused|missed|sick|ill(ness)?|denied|not?[ _-].*|noshow))$"
)
_PRESENT = r"(?i)^(y(es)?|t(rue)?|1([.,]0+)?|p(resent)?|attended|[x✓✔])$"
# A workbook puts a time of day on its day 0.
_CLOCK = r"(?i)^(?:1899-12-3[01][ T])?(\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]\.?m\.?)?)$"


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
    date_order: DateOrder = None
    timezone: SourceZone = None

    def read(self, intake: "Intake") -> None:
        files = {name: path for name, path in self.files(intake).items() if intake.changed(path)}
        intake.start_afresh_if_possible()
        self._refuse_another_zone(intake)
        stage_events(
            intake, (rows for name in files for rows in self._events(intake, name, files[name]))
        )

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
        [place] = header.places["date" if self.columns.date else "time"]
        return latest_rows(connection, rows, sa.column(titles[place]), intake.state, intake.today)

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
        for batch in self.columns.batches(path, intake.name, *self._needs()):
            rows = batch.remove(stated == "ignore")
            intake.exclude("a kind that is ignored", batch.height - rows.height)
            if "attended" in rows.columns:
                rows = _marked(intake, rows)
            time, student = pl.col("time"), pl.col("student_id")
            texts = rows.select(
                occurred_at=pl.when(time.str.contains(_CLOCK))
                .then(pl.col("date").str.replace(_MIDNIGHT, "") + " " + time.str.extract(_CLOCK))
                .otherwise(pl.coalesce(time, "date"))
            )
            zones = self.timezone, intake.settings.timezone
            rows = rows.hstack(unix_seconds(texts, name, self.date_order, *zones))
            count = plain_id(pl.col("count").fill_null("1")).cast(pl.UInt32, strict=False)
            if "attended" in rows.columns:
                count = pl.when(pl.col("attended").str.contains(_ABSENT)).then(0).otherwise(count)
            is_count = (count <= 100_000).fill_null(False)
            faults = {
                ROUNDED: is_rounded(student),
                "the time cannot be read": pl.col("occurred_at").is_null(),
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
            )

    def _refuse_another_zone(self, intake: "Intake") -> None:
        """Rows read in another zone would be stored beside those they were meant to replace."""
        zones = [self.timezone, intake.settings.timezone]
        if intake.state.setdefault("zones", zones) != zones and not intake.replaces_history:
            raise SettingsError(
                f"The stored rows of source {intake.name} were read with another timezone; put it "
                "back, or load them afresh in a new project folder."
            )
        intake.state["zones"] = zones


def _marked(intake: "Intake", register: pl.DataFrame) -> pl.DataFrame:
    """An empty cell means present only in a register that has no word for that."""
    mark = pl.col("attended")
    is_empty = mark.is_null() & pl.col("problem").is_null()
    rows = register.remove(is_empty & mark.str.contains(_PRESENT).any())
    intake.exclude("not marked in the register", register.height - rows.height)
    return rows
