"""Each course's withdrawals as known on a date, and the pools that small courses lean on."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.survival.sample import Sample
from stillhere.tasks.warehouse import Warehouse

# A course or pool with this many withdrawals has a curve of its own.
ENOUGH = 30
# With fewer than this in the whole institution, five parameters would only trace the noise.
FEWEST = 10


@dataclass(frozen=True, eq=False)
class Course:
    """Days count from day 0, and the course has been seen to the end of `day`."""

    course_id: str
    module: str
    term: str | None
    start_date: date
    last_day: int
    day: int
    undated: int
    never_started: int
    enrolled: int
    # Rows of entry day, exit day, whether the exit is a withdrawal, and number of students.
    spells: np.ndarray

    @property
    def finished(self) -> bool:
        return self.day == self.last_day

    @cached_property
    def withdrawals(self) -> int:
        return int(self.spells[:, 2] @ self.spells[:, 3])

    @property
    def dated(self) -> bool:
        """Whether most withdrawals have dates. If not, the rest would understate the hazard."""
        return self.undated <= self.withdrawals + self.never_started

    @cached_property
    def daily(self) -> tuple[Array, Array]:
        """Students at risk, and withdrawals, on each day from day 0 to `day`."""
        entry, exit_day, withdrew, students = self.spells.T
        arrived, gone = (np.bincount(d + 1, students, self.day + 2) for d in (entry, exit_day))
        withdrawals = np.bincount(exit_day, withdrew * students, self.day + 1)
        return (arrived - gone).cumsum(dtype=float)[:-1], withdrawals.astype(float)

    @cached_property
    def kaplan_meier(self) -> Array:
        """The observed share still enrolled at the end of each of those days."""
        at_risk, withdrawals = self.daily
        return np.cumprod(1 - withdrawals / np.maximum(at_risk, 1), dtype=float)


@dataclass(frozen=True, eq=False)
class Pool:
    """Courses fitted as one, each stretched to the longest so that their ends meet."""

    scope: str
    name: str
    members: list[Course]

    @cached_property
    def withdrawals(self) -> int:
        return sum(course.withdrawals for course in self.members)

    @cached_property
    def last_day(self) -> int:
        return max(course.last_day for course in self.members)

    def sample(self) -> Sample:
        spells = np.vstack([course.spells for course in self.members])
        lengths = np.repeat(
            [c.last_day for c in self.members], [len(c.spells) for c in self.members]
        )
        # Whole days keep the distinct times few, however many lengths the courses have.
        entry, exit_day = np.ceil(spells[:, :2].T * self.last_day / lengths)
        return Sample.of(exit_day, spells[:, 2], entry, spells[:, 3])


class History:
    """All that was known on one date of when students withdraw."""

    def __init__(self, db: Warehouse, as_of: date) -> None:
        self.courses: dict[str, Course] = {}
        for row in db.query("withdrawal/courses", as_of=as_of).iter_rows(named=True):
            spells = np.array(row.pop("spells"), int).reshape(-1, 4)
            self.courses[row["course_id"]] = Course(**row, spells=spells)
        dated = [course for course in self.courses.values() if course.dated and course.spells.size]
        self._started = _pools(dated)
        self._finished = _pools([course for course in dated if course.finished])

    def peers(self, course: Course) -> Pool | None:
        """The narrowest pool that can describe a course's days so far, itself among its members."""
        if not (course.dated and course.spells.size):
            return None
        if course.withdrawals >= ENOUGH:
            return Pool("course", course.course_id, [course])
        return _narrowest(self._started, [("module", course.module), ("term", course.term)])

    def reference(self, course: Course) -> Pool | None:
        """The finished courses from which a running one borrows its days to come."""
        return None if course.finished else _narrowest(self._finished, [("module", course.module)])

    def earlier_offerings(self, course: Course) -> list[Course]:
        pool = self._finished.get(("module", course.module))
        return pool.members if pool else []

    def lacking(self, course: Course) -> str:
        """In plain words, why a finished course has no peers or a running one no reference."""
        if self._mostly_undated or (course.finished and not course.dated):
            return "the registrar's withdrawals mostly have no date"
        if not course.finished:
            return f"fewer than {FEWEST} dated withdrawals are known from finished courses"
        if course.spells.size:
            return f"fewer than {FEWEST} dated withdrawals are known"
        return "no student was enrolled after day 0"

    @cached_property
    def _mostly_undated(self) -> bool:
        return sum(c.undated - c.withdrawals - c.never_started for c in self.courses.values()) > 0


Pools = dict[tuple[str, str | None], Pool]


def _pools(courses: list[Course]) -> Pools:
    members = defaultdict(list)
    for course in courses:
        for key in ("module", course.module), ("term", course.term), ("institution", ""):
            members[key].append(course)
    return {
        (scope, name): Pool(scope, name, group)
        for (scope, name), group in members.items()
        if name is not None
    }


def _narrowest(pools: Pools, keys: list[tuple[str, str | None]]) -> Pool | None:
    for key in keys:
        if key in pools and pools[key].withdrawals >= ENOUGH:
            return pools[key]
    everyone = pools.get(("institution", ""))
    return everyone if everyone and everyone.withdrawals >= FEWEST else None
