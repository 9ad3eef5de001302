"""The registers that are known by their header, as rows of the source events."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import polars as pl
from pydantic import Field

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.questions import BLANK
from stillhere.tasks.sources import clocks, formats
from stillhere.tasks.sources.dates import Order, parse_times
from stillhere.tasks.sources.formats.exports import Export, KnownHeader, Pattern, as_matched
from stillhere.tasks.sources.header import Columns, other_title
from stillhere.tasks.sources.reading import Reading
from stillhere.tasks.sources.register import Meaning
from stillhere.tasks.sources.registrar.dating import date_in_name
from stillhere.tasks.sources.registrar.grades import number

_LONGEST_CODE = 3


class Register(Export):
    or_else: dict[str, str] = Field(
        default={}, description="By column, the header of another for rows in which it is empty."
    )
    ends_at: Pattern | None = Field(
        default=None, description="A cell, alone in its row, that begins another table."
    )
    time_above: str | None = Field(
        default=None, description="The title, above the header, of the time for rows with none."
    )
    sessions: Pattern | None = Field(
        default=None, description="The header of a session's own column, with the group time."
    )
    mark: Pattern | None = Field(
        default=None, description="A session's cell, with the groups code, points and out_of."
    )
    no_mark: Pattern | None = Field(default=None, description="A session's cell that is a note.")
    marks: dict[str, Meaning] = Field(
        default={}, description="The codes that mean the same whatever their points."
    )

    def wanted(self, usual: Columns, named: Iterable[str], cells: Sequence[str]) -> Columns:
        columns = super().wanted(usual, named, cells)
        if not (self.sessions or self.time_above):
            return columns
        return replace(
            columns,
            required=[name for name in columns.required if name != "time"],
            optional=[*columns.optional, *([] if self.sessions else ["time"])],
            with_rivals=[name for name in columns.with_rivals if name != "time"],
        )


REGISTERS = formats.load("registers", Register)


def as_events(
    reading: Reading[Register],
    batches: Iterator[pl.DataFrame],
    course_id: str | None,
    own_marks: Mapping[str, Meaning],
) -> Iterator[pl.DataFrame]:
    """One row per student and session. A column that the export lacks is left out."""
    register, header = reading.export, reading.header
    assert register and isinstance(header, KnownHeader)
    for batch in batches:
        rows = _before_the_next_table(batch, register)
        has_ended = rows.height < batch.height
        rows = rows.with_columns(
            pl.coalesce(name, reading.column(rows, other))
            for name, other in register.or_else.items()
            if name != "course_id" or not course_id
        )
        rows = reading.students(rows)
        if register.sessions:
            rows = _with_meanings(_sessions(rows, register), reading, own_marks)
        elif "time" not in header.places:
            rows = rows.with_columns(time=pl.lit(_time_above(reading.file, header, register)))
        rows = rows.drop(name for name in rows.columns if other_title(name))
        is_bad = pl.col("problem").is_not_null()
        if "attended" in rows.columns:
            yield rows.filter(pl.col("attended").is_not_null() | is_bad)
        else:
            # Joining a meeting again is not attending twice.
            day = clocks.split(rows["time"])["day_text"].fill_null(rows["time"])
            visit = pl.struct("student_id", "course_id", day=day)
            yield rows.filter(visit.is_first_distinct() | is_bad)
        if has_ended:
            return


def order_in_name(name: str, times: pl.Series) -> Order | None:
    """A meeting's report has one date, which the one in its name may show how to read."""
    orders: list[Order] = []
    with suppress(DataError):
        for order in ("day-first", "month-first") if (day := date_in_name(name, None)) else ():
            days = parse_times(times.unique(), name, order=order).dt.date()
            orders += [order] if (days == day).fill_null(value=False).all() else []
    return orders[0] if len(orders) == 1 else None


def _before_the_next_table(rows: pl.DataFrame, register: Register) -> pl.DataFrame:
    if not register.ends_at:
        return rows
    cells = pl.exclude("row", "problem")
    is_title = pl.any_horizontal(cells.str.contains(register.ends_at.pattern)) & (
        pl.sum_horizontal(cells.is_not_null()) == 1
    )
    return rows.filter(is_title.fill_null(value=False).cum_sum() == 0)


def _time_above(file: str, header: KnownHeader, register: Register) -> str:
    if time := header.value_above(register.time_above or ""):
        return time
    raise DataError(
        f"{file} does not say when the meeting was; export it with the meeting's data, or with "
        "each participant's time of joining."
    )


def _sessions(rows: pl.DataFrame, register: Register) -> pl.DataFrame:
    assert register.sessions
    times = {
        name: found["time"]
        for name in rows.columns
        if (found := register.sessions.fullmatch(as_matched(other_title(name) or "")))
    }
    index = [name for name in rows.columns if not other_title(name) and name != "attended"]
    cells = rows.unpivot(list(times), index=index, variable_name="time", value_name="attended")
    return cells.with_columns(pl.col("time").replace(times))


def _with_meanings(
    cells: pl.DataFrame, reading: Reading[Register], own_marks: Mapping[str, Meaning]
) -> pl.DataFrame:
    """Put a word in place of each code that the settings do not explain."""
    register, cell = reading.export, pl.col("attended")
    if not register or not register.mark:
        return cells
    if register.no_mark:
        cell = pl.when(~cell.str.contains(register.no_mark.pattern)).then(cell)
    parts = cells.select(cell.str.extract_groups(register.mark.pattern).struct.unnest())
    code, points, out_of = pl.col("code"), number(pl.col("points")), number(pl.col("out_of"))
    usual = {each.lower(): meaning for each, meaning in register.marks.items()}
    meaning = pl.coalesce(
        pl.when(code.str.to_lowercase().is_in([each.lower() for each in own_marks])).then(code),
        code.str.to_lowercase().replace_strict(usual, default=None, return_dtype=pl.String),
        pl.when(out_of > 0, points >= out_of).then(pl.lit("present")),
        pl.when(out_of > 0, points == 0).then(pl.lit("absent")),
    )
    codes = parts["code"].drop_nulls().unique().sort()
    reading.intake.use("register_marks", codes)
    unknown = parts.filter(meaning.is_null(), points.is_not_null())["code"].unique().sort()
    if asked := [each for each in unknown if len(each) <= _LONGEST_CODE]:
        text = f"Say whether each status in {reading.file} means present, absent or ignore."
        reading.ask("register_marks", text, register_marks=dict.fromkeys(asked, BLANK))
    word = pl.coalesce(meaning, pl.when(~code.is_in(asked)).then(code))
    return cells.with_columns(attended=parts.select(word).to_series())
