"""The source features: a site's own table of dated values per student, as inputs to p_fail."""

import re
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar

import polars as pl
from pydantic import Field, StringConstraints, ValidationInfo, field_validator

from stillhere.tasks.settings.source import Bearing
from stillhere.tasks.sources.amounts import amounts, decimal_marks
from stillhere.tasks.sources.header import fold
from stillhere.tasks.sources.instants import Times
from stillhere.tasks.sources.mapping import COURSE, STUDENT, ColumnMapping, DateOrder, first_problem
from stillhere.tasks.sources.spreadsheets import ROUNDED, is_rounded, plain_id
from stillhere.tasks.sources.table_source import TableSource

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

_PROTECTED = re.compile(
    r"\b(aged?|dob|born|sex|(fe)?male|race|racial|m[aā]ori|pasifika|indigenous|bame|imd|ses|zip)\b"
    r"|birth|gender|ethnic|disab|depriv|region|post ?code|zipcode|religio|nationality|pregnan"
)
_IDENTIFYING = re.compile(r"\b(id|name|ip|mobile|address|passport|ssn)\b|phone|password")
_YES, _NO = ["yes", "y", "true", "t"], ["no", "n", "false", "f"]


class ValueColumns(ColumnMapping):
    usual: ClassVar[dict[str, list[str]]] = {
        "student_id": STUDENT,
        "course_id": COURSE,
        "date": ["known on", "as of", "as of date", "date", "updated at", "timestamp", "time"],
    }

    student_id: str | None = Field(default=None, description="The student's id.")
    course_id: str | None = Field(
        default=None, description="The course. With none, a row is for all of the student's."
    )
    date: str | None = Field(default=None, description="When the row's values became known.")


class FeaturesSource(TableSource):
    has_activity: ClassVar[bool] = False

    values: Annotated[
        list[Annotated[str, StringConstraints(pattern=r"^\w.{0,59}$")]], Bearing.MENDED
    ] = Field(
        min_length=1,
        max_length=50,
        description="The headers of the columns that become features. They hold numbers, or yes "
        "and no.",
    )
    columns: Annotated[ValueColumns, Bearing.FIXED] = Field(
        default=ValueColumns(), description="Headers that are not among the usual ones."
    )
    date_order: DateOrder = None

    @field_validator("values")
    @classmethod
    def _may_be_inputs(cls, headers: list[str], info: ValidationInfo) -> list[str]:
        audited = [_words(name) for name in (info.context or {}).get("audited", [])]
        for header in headers:
            words = _words(header)
            if _PROTECTED.search(words) or any(f" {name} " in f" {words} " for name in audited):
                raise ValueError(
                    f"{header} is a protected attribute, which is never an input; remove it"
                )
            if _IDENTIFYING.search(words):
                raise ValueError(f"{header} identifies a person, and is never stored; remove it")
        if len(set(map(fold, headers))) < len(headers):
            raise ValueError("a column is listed twice; remove one")
        return headers

    @property
    def uses(self) -> dict[str, Bearing]:
        return {"timezone": Bearing.WHERE_USED}

    @property
    def value_names(self) -> list[str]:
        return [_words(header) for header in self.values]

    def read(self, intake: "Intake") -> None:
        is_due = False
        for name, path in sorted(self.files(intake).items()):
            # A later file may correct an earlier one, so it is read again along with that.
            is_due |= intake.changed(path)
            for rows in self._values(intake, name, path) if is_due else ():
                intake.add("student_values", rows)

    def _values(self, intake: "Intake", file: str, path: Path) -> Iterator[pl.DataFrame]:
        zone, student, text = intake.settings.timezone, pl.col("student_id"), pl.col("text")
        headers = {
            f"#{name}": header for name, header in zip(self.value_names, self.values, strict=True)
        }
        word = text.str.to_lowercase()
        value = (
            pl.when(word.is_in(_YES)).then(1.0).when(word.is_in(_NO)).then(0.0).otherwise("amount")
        )
        faults = {
            ROUNDED: is_rounded(student),
            "the date cannot be read": pl.col("date").is_null(),
            "a value's comma or point may mark thousands or decimals": pl.col("is_ambiguous"),
            "a value is not a plain number, yes or no": value.is_null(),
        }
        untimed = self.columns.batches(
            path, intake.name, ["student_id", "date"], more=headers, taken=intake.memory.columns
        )
        times = Times(intake, file, self.date_order, as_days=True)
        with times.of_batches(untimed, "date") as (whole, batches):
            marks = decimal_marks(
                whole.select(*headers).unpivot(variable_name="name", value_name="text")
            )
            for batch in batches:
                cells = (
                    batch.with_columns(date="seconds")
                    .sort("date", "row")
                    .unpivot(
                        list(headers),
                        index=["row", "problem", "student_id", "course_id", "date"],
                        variable_name="name",
                        value_name="text",
                    )
                    .filter(text.is_not_null() | pl.col("problem").is_not_null())
                )
                moment = (
                    pl.from_epoch("date").dt.replace_time_zone("UTC").dt.convert_time_zone(zone)
                )
                yield amounts(cells, marks).select(
                    "row",
                    file=pl.lit(file),
                    problem=first_problem(faults),
                    course_id=plain_id(pl.col("course_id")),
                    student_id=plain_id(student),
                    name=pl.col("name").str.strip_prefix("#"),
                    date=moment.dt.date(),
                    value=value,
                    read_on=pl.lit(intake.today - timedelta(1)),
                )


def _words(header: str) -> str:
    """Such as "unpaid fees", for Unpaid_Fees or unpaidFees."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", header)
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))
