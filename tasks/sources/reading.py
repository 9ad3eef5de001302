"""Reading one file as the known export that it is, or else as a plain table, without guessing."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar, cast

import polars as pl

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.base.questions import BLANK, Question, toml_key, toml_line
from stillhere.tasks.sources.clocks import on_day
from stillhere.tasks.sources.dates import Order, parse_times
from stillhere.tasks.sources.formats.exports import Export, KnownHeader, Recognising
from stillhere.tasks.sources.header import Header, fold, other_title
from stillhere.tasks.sources.mapping import ColumnMapping, file_name, tidy
from stillhere.tasks.sources.register import with_meanings
from stillhere.tasks.sources.spreadsheets import plain_id
from stillhere.tasks.sources.tabular import read_batches, read_columns

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

E = TypeVar("E", bound=Export)
_IN_DOUBT = {"student_id": "the student's id", "time": "the day"}
# Two columns are compared on this many rows, and agree if they differ on few, as near midnight.
_SAMPLE = 2_000
_FEW = 0.05
_DATE = r"\d{1,4}[-/. ]+\w{1,9}[-/., ]+\d{2,4}"
# A date further than this from the other, such as a birthday, is not of the same event.
_NEAR_DAYS = 366


class Reading(Generic[E]):
    """`header` and `export` are known once the first rows have been read."""

    def __init__(
        self,
        intake: "Intake",
        mapping: ColumnMapping,
        path: Path,
        required: Sequence[str],
        exports: Iterable[E] = (),
        unwanted: Sequence[str] = (),
        *,
        with_others: bool = False,
        is_register: bool = False,
    ) -> None:
        """A register's other columns are looked at too, for the day and for who was absent."""
        self._is_register, self._stated = is_register, dict(mapping)
        self.intake, self.path, self.file = intake, path, file_name(path)
        self._usual = mapping.wanted(self.file, intake.name, required, unwanted)
        named = [name for name, header in mapping if header]
        settled = [*named, *(["time"] if "date" in named else [])]
        rivalled = [name for name in _IN_DOUBT if name in required and name not in settled]
        columns = replace(
            self._usual,
            with_others=with_others or is_register,
            with_rivals=rivalled,
            taken=intake.memory.columns,
        )
        self._columns = Recognising(**vars(columns), exports=list(exports), named=named)

    @property
    def header(self) -> Header:
        return self._columns.found[0]

    @property
    def export(self) -> E | None:
        return cast("E", self.header.export) if isinstance(self.header, KnownHeader) else None

    def whole(self) -> pl.DataFrame:
        """The rows as text, with `row` and `problem`."""
        return self._settled(tidy(read_columns(self.path, self._columns)))

    def batches(self, order: Order | None) -> Iterator[pl.DataFrame]:
        for rows in read_batches(self.path, self._columns):
            yield self._settled(tidy(rows), order)

    def is_read_anew(self) -> bool:
        """Whether the usual headers alone would have read this export, and by other columns."""
        usual = self._usual.header([self.header.cells]).places
        return set(self._usual.required) <= set(usual) and any(
            usual[name] != self.header.places.get(name) for name in self._usual.required
        )

    def column(self, rows: pl.DataFrame, header: str) -> pl.Expr:
        """An export's column by its header, or null if this file lacks it."""
        names = (name for name in rows.columns if fold(other_title(name) or "") == fold(header))
        return pl.coalesce(*names, pl.lit(None, pl.String))

    def students(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Without the rows that an export leaves out, or that have no id."""
        for header, pattern in self.export.leave_out.items() if self.export else ():
            rows = rows.remove(self.column(rows, header).str.contains(f"^(?:{pattern.pattern})$"))
        for header, pattern in self.export.ends_early.items() if self.export else ():
            is_short = self.column(rows, header).str.contains(f"^(?:{pattern.pattern})$")
            rows = rows.with_columns(problem=pl.when(is_short).then(None).otherwise("problem"))
        kept = rows.filter(pl.any_horizontal(pl.col("student_id", "problem").is_not_null()))
        header, lost = self.intake.memory.columns["student_id"], rows.height - kept.height
        if lost and kept.is_empty() and not (self.export and self.export.has_guests):
            text = f"In {self.file}, the column {header} is empty. Which has the student's id?"
            self.ask("columns", text, columns={"student_id": BLANK})
        elif lost:
            message = f"In {self.file}, rows with no {header} are left out: {lost:,}."
            self.intake.report(Finding("rows_without_id", "warning", message, rows=lost))
        return kept

    def ask(self, check: str, text: str, *, stops: bool = True, **settings: object) -> None:
        lines = tuple(toml_line(key, value) for key, value in settings.items())
        table = f"sources.{toml_key(self.intake.name)}"
        # Of many files with one fault, the first speaks for all.
        if not any(each.lines == lines and each.stops >= stops for each in self.intake.asked):
            self.intake.ask(Question(check, text, table, lines, stops=stops))

    def _settled(self, rows: pl.DataFrame, order: Order | None = None) -> pl.DataFrame:
        """Ask about each rival that says something else than the column that was taken."""
        sample = rows.gather_every(rows.height // _SAMPLE + 1)
        is_plain_register = self._is_register and not self.export
        others = [name for name in rows.columns if other_title(name)] * is_plain_register
        if others:
            self._ask_about_absences(sample, others)
            rows, sample = (
                self._with_days_as_rivals(each, sample, others) for each in (rows, sample)
            )
        rivals = [name for name in rows.columns if name.partition("?")[0] in _IN_DOUBT]
        rivals = [name for name in rivals if name not in _IN_DOUBT]
        for name, what in _IN_DOUBT.items():
            headers = [
                rival.partition("?")[2]
                for rival in rivals
                if rival.startswith(name) and _differs(sample, name, rival, order)
            ]
            taken = self.intake.memory.columns.get(name)
            # A column that bears the key's own name was meant, as in a query.
            if headers and taken != "student_id":
                choices = " or ".join([str(taken), *headers])
                self._ask_for(name, f"In {self.file}, {what} could be in the column {choices}.")
        rows = rows.drop(rivals)
        return (
            rows.filter(pl.any_horizontal(pl.exclude("row").is_not_null()))
            if rivals or others
            else rows
        )

    def _ask_for(self, name: str, text: str) -> None:
        # A source that has been read in this way all along is not stopped.
        taken = self.intake.memory.columns.get(name)
        is_old = self.intake.before.columns.get(name, taken) == taken
        stops = not (is_old and self.intake.changes.has_stored_rows())
        self.ask("columns", text, stops=stops, columns={name: BLANK})

    def _ask_about_absences(self, sample: pl.DataFrame, others: list[str]) -> None:
        if "attended" in self.intake.memory.columns or self._stated["attended"] is not None:
            return
        for name in others:
            meanings = with_meanings(sample.select(attended=name).drop_nulls(), {})["meaning"]
            if "absent" in meanings and meanings.count() > 0.8 * len(meanings):
                text = (
                    f"In {self.file}, the column {other_title(name)} may say who was absent. If "
                    'its yes means absent, say so in register_marks. If all came, set it to "".'
                )
                self._ask_for("attended", text)

    def _with_days_as_rivals(
        self, rows: pl.DataFrame, sample: pl.DataFrame, others: list[str]
    ) -> pl.DataFrame:
        """Without the other columns, but for those of dates that differ among a student's rows."""
        repeats = sample["student_id"].n_unique() < sample.height
        days = {
            name: f"time?{other_title(name)}"
            for name in others
            if self._stated["time"] is None
            and self._stated["date"] is None
            and 2 * sample[name].str.contains(_DATE).sum() > sample.height
            and (
                not repeats
                or sample.n_unique(["student_id", name]) > sample["student_id"].n_unique()
            )
        }
        return rows.with_columns(**{rival: name for name, rival in days.items()}).drop(others)


def _differs(rows: pl.DataFrame, name: str, rival: str, order: Order | None) -> bool:
    rows = rows.drop_nulls(rival)
    if name == "student_id":
        own, other = (plain_id(pl.col(each)).str.strip_chars_start("0") for each in (name, rival))
        # A column of names or addresses is no rival.
        differs = rows.select(own.ne_missing(other) & ~other.str.contains(r"[\s@]")).to_series()
        return differs.sum() > rows.height / 2
    times = on_day(rows["time"], rows["date"])
    if rows.select(pl.lit(times).str.contains(pl.col(rival), literal=True).all()).item():
        return False
    orders: list[Order] = [order] if order else ["day-first", "month-first"]
    shares = []
    for each in orders:
        with suppress(DataError):
            one, another = (
                parse_times(texts, "", order=each).dt.date() for texts in (times, rows[rival])
            )
            apart = (one - another).dt.total_days().abs()
            shares.append((-apart.count(), apart.is_between(1, _NEAR_DAYS).sum()))
    # The order that reads the most dates decides. A column of weekdays or clocks gives none.
    return bool(shares) and min(shares)[1] > _FEW * rows.height
