"""What a source's statuses and grades mean: by its settings, its system, or else plain English."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from stillhere.tasks.sources.registrar.systems import SYSTEMS, System

_WORDS = {
    "withdrawn": ["WITHDRAWN", "WITHDRAWAL", "WITHDREW"],
    "dropped": ["DROPPED"],
    "refunded": ["REFUNDED", "CANCELLED"],
    "over": ["COMPLETED", "COMPLETE"],
    "pass": ["PASS", "PASSED"],
    "fail": ["FAIL", "FAILED"],
}
_CURRENT = ["ENROLLED", "ACTIVE", "CURRENT", "REGISTERED", "INPROGRESS"]
_EITHER = {word: meaning for meaning, words in _WORDS.items() for word in words}
STATUS_WORDS = (
    _EITHER
    | dict.fromkeys(_CURRENT, "enrolled")
    | dict.fromkeys(["WAITLISTED", "WAITLIST", "WAITING", "WAITINGLIST"], "waitlisted")
)
GRADE_WORDS = (
    _EITHER
    | dict.fromkeys(["MERIT", "DISTINCTION"], "pass")
    | dict.fromkeys([*_CURRENT, "INCOMPLETE", "PENDING", "UNKNOWN"], "unknown")
)


def number(text: pl.Expr) -> pl.Expr:
    digits = _plain(text).str.extract(r"^([+-]?[0-9]*[.,]?[0-9]+(E[+-]?[0-9]{1,2})?)%?$")
    return digits.str.replace(",", ".").cast(pl.Float64)


def code(text: pl.Expr) -> pl.Expr:
    """A code without what varies in typing it. A workbook stores "1,0" and "01" alike as 1."""
    digits = number(text).round(6).cast(pl.String).str.strip_suffix(".0")
    return pl.coalesce(pl.when(~text.str.ends_with("%")).then(digits), _plain(text))


def codes_of(texts: Iterable[str]) -> list[str]:
    column = pl.DataFrame({"text": list(texts)}, {"text": pl.String})
    return column.select(code(pl.first())).to_series().to_list()


def _plain(text: pl.Expr) -> pl.Expr:
    return text.str.to_uppercase().str.replace_all(r"[\s_]|\.$", "").str.replace_all("[−–—‐]", "-")


def like_grades(system: System) -> dict[str, str]:
    """All that a grade may be mapped to in the settings, each with its meaning."""
    return GRADE_WORDS | system.lender.by_grade


@dataclass(frozen=True)
class Meanings:
    """Every table here is keyed by `code`."""

    system: System
    stated_statuses: Mapping[str, str]
    stated_grades: Mapping[str, str]
    pass_mark: float | None
    best_mark: float | None
    pass_gpa: float | None

    @cached_property
    def own_statuses(self) -> dict[str, str]:
        stated = self.stated_statuses
        return dict(zip(codes_of(stated), stated.values(), strict=True))

    @cached_property
    def own_grades(self) -> dict[str, str]:
        return {grade: like_grades(self.system)[like] for grade, like in self._likes.items()}

    @cached_property
    def statuses(self) -> dict[str, str]:
        return STATUS_WORDS | self.system.by_status | self.own_statuses

    @cached_property
    def grades(self) -> dict[str, str]:
        return GRADE_WORDS | self.system.by_grade | self.own_grades

    @cached_property
    def points(self) -> dict[str, float | None]:
        lent = self.system.lender.points
        return {**self.system.points, **{g: lent.get(like) for g, like in self._likes.items()}}

    @cached_property
    def assumed_letters(self) -> list[str]:
        """The letters that only the system gives a meaning to, and that marks should bear out."""
        return sorted(self.system.points.keys() - {*self._likes, *self.system.whatever_the_mark})

    @cached_property
    def storable(self) -> list[str]:
        """The grades that may be stored. Any other text may have been typed."""
        return sorted({*self.grades, *(g for each in SYSTEMS.values() for g in each.by_grade)})

    @property
    def has_numbered_grades(self) -> bool:
        """Whether a number is a code like any other, which only `grades` can give a meaning."""
        is_number = (grade.replace(".", "", 1).isdecimal() for grade in self.own_grades)
        return self.pass_mark is None and any(is_number)

    @property
    def is_low_good(self) -> bool:
        best, passing = self.best_mark, self.pass_mark
        return best is not None and passing is not None and best < passing

    def passes(self, mark: pl.Expr) -> pl.Expr:
        """Null with no pass_mark. Where low is good, a zero stands for no mark."""
        pass_mark = pl.lit(self.pass_mark, pl.Float64)
        if self.is_low_good:
            return pl.when((mark > 0) | (mark >= self.best_mark)).then(mark <= pass_mark)
        return mark >= pass_mark

    @cached_property
    def _likes(self) -> dict[str, str]:
        stated = self.stated_grades
        return dict(zip(codes_of(stated), codes_of(stated.values()), strict=True))
