"""The source awards: who has graduated, and when."""

from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar

import polars as pl
from polars import col
from pydantic import Field

from stillhere.tasks.settings.source import Bearing
from stillhere.tasks.sources.dates import has_instants, parse_times
from stillhere.tasks.sources.mapping import (
    ASK_FOR_ORDER,
    STUDENT,
    ColumnMapping,
    DateOrder,
    first_problem,
)
from stillhere.tasks.sources.registrar.dating import date_in_name
from stillhere.tasks.sources.spreadsheets import ROUNDED, is_rounded, plain_id
from stillhere.tasks.sources.table_source import TableSource
from stillhere.tasks.sources.zones import SITE_ZONE

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

_EVENTS = ("completion", "graduation", "award", "degree", "conferral", "conferred", "grad")
_DONE = ("completed", "graduated", "awarded", "conferred")
# Anything else could be typed text, which is never stored.
_TERM_CODE = r"^[\w./ -]{0,15}\d[\w./ -]{0,15}$"


class AwardColumns(ColumnMapping):
    usual: ClassVar[dict[str, list[str]]] = {
        "student_id": STUDENT,
        "date": [
            *(f"{event} date" for event in _EVENTS),
            *(form.format(done) for done in _DONE for form in ("{} on", "date {}")),
            "date",
        ],
        "term": [*(f"{event} term" for event in _EVENTS), "term code", "term", "semester"],
    }

    student_id: str | None = Field(default=None, description="The student's id.")
    date: str | None = Field(default=None, description="The day of the award.")
    term: str | None = Field(
        default=None, description="The term in which they finished, as the registrar writes it."
    )


class AwardsSource(TableSource):
    has_activity: ClassVar[bool] = False
    has_awards: ClassVar[bool] = True
    continuous: ClassVar[bool] = False

    columns: Annotated[AwardColumns, Bearing.FIXED] = Field(
        default=AwardColumns(), description="Headers that are not among the usual ones."
    )
    date_order: DateOrder = None

    @property
    def uses(self) -> dict[str, Bearing]:
        return {"timezone": Bearing.WHERE_USED}

    def read(self, intake: "Intake") -> None:
        for name, path in sorted(self.files(intake).items()):
            if intake.changed(path):
                intake.add("awards", self._awards(intake, name, path))

    def _awards(self, intake: "Intake", file: str, path: Path) -> pl.DataFrame:
        absent, headers = [key for key, header in self.columns if header == ""], dict[str, str]()
        rows = self.columns.read(path, intake.name, ["student_id"], absent, taken=headers)
        if headers.keys().isdisjoint({"date", "term"}):
            # This gives the usual message about a column that is missing.
            self.columns.read(path, intake.name, ["student_id", "date"])
        intake.memory.columns |= headers
        rows = rows.with_columns(**dict.fromkeys(absent, pl.lit(None, pl.String)))
        if has_instants(rows.select("date")):
            intake.use(SITE_ZONE)
        days = parse_times(
            rows["date"],
            file,
            rows=rows["row"],
            order=self.date_order,
            timezone=intake.settings.timezone,
            remedy=ASK_FOR_ORDER,
        ).dt.date()
        term = plain_id(col("term")).str.to_uppercase()
        faults: dict[str, pl.Expr | pl.Series] = {
            ROUNDED: is_rounded(col("student_id")),
            "the date cannot be read": rows["date"].is_not_null() & days.is_null(),
            "the term is not a term's code": ~term.str.contains(_TERM_CODE),
            "it has neither a date nor a term": col("date").is_null() & term.is_null(),
        }
        return rows.select(
            "row",
            file=pl.lit(file),
            problem=first_problem(faults),
            student_id=plain_id(col("student_id")),
            date=days,
            term=pl.when(term.str.contains(_TERM_CODE)).then(term),
            extract_date=date_in_name(file, self.date_order) or intake.today - timedelta(1),
        )
