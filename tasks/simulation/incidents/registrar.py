"""What happens in the registrar's records, and to its extracts."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import polars as pl

from stillhere.tasks.simulation.incidents.incident import Exports, Incident

_CODE = pl.col("COURSE_CODE")


def edit_extracts(
    exports: Exports, since: date, edit: Callable[[pl.DataFrame], pl.DataFrame]
) -> None:
    """Change each extract that is dated on a day or after it."""
    exports.extracts |= {day: edit(rows) for day, rows in exports.extracts.items() if day >= since}


@dataclass(frozen=True)
class CourseCancelled(Incident):
    """A running course disappears from the extracts."""

    code: str

    def apply(self, exports: Exports, before: Exports) -> None:
        edit_extracts(exports, self.on, lambda rows: rows.remove(_CODE.str.starts_with(self.code)))

    def affected(self, day: date) -> pl.Expr:
        return pl.col("course_id") == self.code


@dataclass(frozen=True)
class CourseRecoded(Incident):
    """A running course gets a new code in the extracts, and keeps its name on the platform."""

    code: str
    new_code: str

    def apply(self, exports: Exports, before: Exports) -> None:
        codes = _CODE.str.replace(self.code, self.new_code, literal=True)
        edit_extracts(exports, self.on, lambda rows: rows.with_columns(codes))

    def old_names(self) -> dict[str, str]:
        return {self.new_code: self.code}


@dataclass(frozen=True)
class StudentReturned(Incident):
    """A student withdraws and comes back. Their row loses its WD and keeps its date."""

    code: str
    student_id: str
    back_on: date

    def apply(self, exports: Exports, before: Exports) -> None:
        theirs = pl.when(_CODE.str.starts_with(self.code), pl.col("USER_ID") == self.student_id)
        dated = theirs.then(self.on).otherwise("WITHDRAWAL_DATE").alias("WITHDRAWAL_DATE")
        graded = theirs.then(pl.lit("WD")).otherwise("GRADE").alias("GRADE")
        edit_extracts(exports, self.on, lambda rows: rows.with_columns(dated))
        for day, rows in exports.extracts.items():
            if self.on <= day < self.back_on:
                exports.extracts[day] = rows.with_columns(graded)

    def affected(self, day: date) -> pl.Expr:
        return (pl.col("student_id") == self.student_id) & (day < self.back_on)


@dataclass(frozen=True)
class ExtractsStopped(Incident):
    """No more extracts come."""

    def apply(self, exports: Exports, before: Exports) -> None:
        exports.extracts = {day: rows for day, rows in exports.extracts.items() if day < self.on}


@dataclass(frozen=True)
class ExtractsArchived(Incident):
    """The extracts so far are moved out of their folder."""

    def apply(self, exports: Exports, before: Exports) -> None:
        exports.extracts = {day: rows for day, rows in exports.extracts.items() if day >= self.on}


@dataclass(frozen=True)
class ExtractCut(Incident):
    """That day's extract is half written, and has only a share of its rows."""

    share: float

    def apply(self, exports: Exports, before: Exports) -> None:
        if (rows := exports.extracts.get(self.on)) is not None:
            exports.extracts[self.on] = rows.head(int(self.share * rows.height))


@dataclass(frozen=True)
class ExtractWithJunk(Incident):
    """That day's extract has all of its rows, and ten more whose ids a spreadsheet has rounded."""

    def apply(self, exports: Exports, before: Exports) -> None:
        if (rows := exports.extracts.get(self.on)) is not None:
            junk = rows.head(10).with_columns(USER_ID=pl.lit("4.00E+11"))
            exports.extracts[self.on] = pl.concat([rows, junk])
