"""The size and calendar of a simulated university."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

import numpy as np

from stillhere.tasks.base.seeds import seed_for

# Ten weeks into the running term, and two weeks after its break.
AS_OF = date(2024, 4, 28)

# Days of a term, counted from its day 0, which is a Monday.
LAST_DAY = 125
BREAK = (42, 55)
LAST_REFUND_DAY = 13
SECOND_HALF = BREAK[1] + 1
COURSE_OPENS = -7
ENROLMENT_OPENS = -28
COURSE_CREATED = -35

TROUBLED_CLASS = 150


@dataclass(frozen=True)
class Term:
    """Eighteen weeks, with a break of two after the sixth."""

    name: str
    start: date

    def day(self, number: int) -> date:
        """The date of a day counted from day 0."""
        return self.start + timedelta(number)


def _term(half_years: int) -> Term:
    year, half = divmod(half_years, 2)
    earliest = date(year, 2, 17) if half == 0 else date(year, 7, 14)
    return Term(f"{year % 100:02}S{half + 1}", earliest + timedelta(-earliest.weekday() % 7))


@dataclass(frozen=True)
class University:
    """Everything that decides the simulated data."""

    seed: int = 1
    students: int = 1600
    modules: int = 5  # Each is offered every term. The first five are roster.SHOWCASE.
    finished_terms: int = 2
    largest_class: int = 570  # MATH101 in first semesters; second semesters have 40% of it.
    usual_class: int = 130
    largest_class_clicks: float = 20  # The median on an active day. The mean is 2.65 times it.
    usual_clicks: float = 5
    extract_every: int = 7  # Days between the registrar's extracts.
    late_share: float = 0.25  # Of a day's last half hour, the log rows that miss its export.
    # In the module whose lectures have a card reader, the share who attend and rarely click.
    # With none, there is no reader.
    lecture_goers: float = 0
    registrar: Literal["jade", "banner", "peoplesoft"] = "jade"
    # Whether the registrar lists sections. MATH101 then has three, which share a Moodle course,
    # and the third begins after the break.
    sections: bool = False
    # The standard deviation of a whole class's effort from one offering to the next, where that
    # between students is 1. Each term moves all of its classes by half as much again.
    offering_spread: float = 0
    # In the running term, about twice as many withdraw from this many modules, the last ones. They
    # have classes of TROUBLED_CLASS in every term.
    troubled_modules: int = 0
    # Years before the first term on Moodle, of which the registrar has each student's whole terms.
    # With any, it also has those of the later terms, and the graduations.
    earlier_years: int = 0
    # Whether each term's classes share a part of the students, who then take several courses each.
    students_by_term: bool = False

    def __post_init__(self) -> None:
        if self.modules < 5:
            raise ValueError("A simulated university needs at least 5 modules.")
        if self.students < max(self.largest_class, 2 * self.usual_class, 40):
            raise ValueError("A simulated university needs more students to fill its classes.")

    @property
    def terms(self) -> list[Term]:
        """The finished terms in order, then the one that is running on AS_OF."""
        return [_term(2 * AS_OF.year - back) for back in range(self.finished_terms, -1, -1)]

    @property
    def next_term(self) -> Term:
        return _term(2 * AS_OF.year + 1)

    def random(self, *purpose: object) -> np.random.Generator:
        """A stream of its own for each purpose, so that no draw depends on the export's date."""
        return np.random.default_rng(seed_for("simulation", self.seed, *purpose))


DEMO = University(lecture_goers=0.15, earlier_years=6)
TINY = University(
    students=150,
    largest_class=50,
    usual_class=24,
    largest_class_clicks=3,
    usual_clicks=2,
    extract_every=28,
)
# The size of the paper's university: about 50 million events by AS_OF.
LARGE = University(
    students=20_000,
    modules=751,
    finished_terms=4,
    usual_class=100,
    usual_clicks=3.05,
    extract_every=28,
)
