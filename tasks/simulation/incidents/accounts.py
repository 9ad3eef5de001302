"""What happens to students' ids and accounts."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from stillhere.tasks.simulation.incidents.incident import Exports, Incident
from stillhere.tasks.simulation.incidents.registrar import edit_extracts


@dataclass(frozen=True)
class StudentIdChanged(Incident):
    """A student gets a new id, from the registrar and on their account."""

    student_id: str
    new_id: str

    def apply(self, exports: Exports, before: Exports) -> None:
        exports.lms.set_student_ids({self.student_id: self.new_id}, self.on)
        new_ids = pl.col("USER_ID").replace(self.student_id, self.new_id)
        edit_extracts(exports, self.on, lambda rows: rows.with_columns(new_ids))

    def old_names(self) -> dict[str, str]:
        return {self.new_id: self.student_id}


@dataclass(frozen=True)
class AccountsMislabelled(Incident):
    """Accounts hold wrong student ids until they are corrected.

    `wrong_ids` pairs each student's id with what their account holds: a mistyped id, another
    student's, or none.
    """

    wrong_ids: tuple[tuple[str, str | None], ...]
    corrected_on: date

    def apply(self, exports: Exports, before: Exports) -> None:
        if exports.day < self.corrected_on:
            exports.lms.set_student_ids(dict(self.wrong_ids), self.on)
        else:
            exports.lms.set_student_ids({id: id for id, _ in self.wrong_ids}, self.corrected_on)

    def affected(self, day: date) -> pl.Expr:
        return pl.col("student_id").is_in(list(dict(self.wrong_ids))) & (day < self.corrected_on)


@dataclass(frozen=True)
class AccountDeleted(Incident):
    """The account of a student who has finished all their courses is deleted."""

    student_id: str

    def apply(self, exports: Exports, before: Exports) -> None:
        exports.lms.delete_account(self.student_id, self.on, before.lms)


@dataclass(frozen=True)
class AccountRecreated(Incident):
    """A student's account is deleted, and they go on with a new one."""

    student_id: str

    def apply(self, exports: Exports, before: Exports) -> None:
        exports.lms.recreate_account(self.student_id, self.on, before.lms)


@dataclass(frozen=True)
class AccountMerged(Incident):
    """A student's account is merged into a new one, which takes over its past."""

    student_id: str

    def apply(self, exports: Exports, before: Exports) -> None:
        exports.lms.merge_account(self.student_id, self.on)
