"""What the page says of each course, and which courses it says most about."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from types import SimpleNamespace
from typing import Any, Self

from stillhere.tasks.delivery.report.charts import TONES, Axis, Chart, layer
from stillhere.tasks.delivery.report.pages import counted, day, series
from stillhere.tasks.scoring.health.flags import FEWEST_EXTRA

# Until a deadline is this old, a student who has not been back may only be having a quiet week.
SETTLED_DAYS = 14
_LEAST_PEAK = 3
# Unflagged courses are named if their withdrawals are this many times the usual, up to a few.
_NOTABLE, _MOST_NAMED = 1.5, 3
# Courses whose work and withdrawals are shown even if they are not flagged, and those drawn.
_SHOWN, _MOST_DRAWN = 6, 12


@dataclass(frozen=True, eq=False)
class Course:
    # Of course_health, with the course's title and folder. Its as_of is None if it has no figures.
    row: SimpleNamespace
    # Itself, and then the earlier ones.
    offerings: list[SimpleNamespace]
    pieces: list[SimpleNamespace]

    @classmethod
    def of(cls, row: dict[str, Any]) -> Self:
        offerings, pieces = (
            [SimpleNamespace(**each) for each in row.pop(name) or []]
            for name in ("offerings", "pieces")
        )
        return cls(SimpleNamespace(**row), offerings, pieces)

    @property
    def is_compared(self) -> bool:
        row = self.row
        return {row.withdrawals_p, row.activity_p, row.missed_work_p} != {None}

    @property
    def is_notable(self) -> bool:
        if self.row.flagged or self.row.withdrawals_p is None:
            return False
        usual = self.row.usual_withdrawn_rate * self.row.students
        return bool(self.row.withdrawn >= max(_NOTABLE * usual, usual + FEWEST_EXTRA))

    @staticmethod
    def name_of(piece: SimpleNamespace) -> str:
        return f"{piece.title or piece.kind.capitalize()}, due {day(piece.due_on)}"

    def findings(self) -> list[str]:
        """A sentence or two for each flag."""
        row, found = self.row, []
        if "withdrawals" in row.flags:
            found.append(self.withdrawals())
        if "activity" in row.flags:
            found.append(
                f"{row.active_rate:.0%} of its students were active in teaching week "
                f"{row.active_week}, against {self._earlier('active_rate', 0)}. "
                + _by_chance(row.activity_p)
            )
        found += [
            f"{piece.missed:,} of {piece.students:,} students have missed {self.name_of(piece)}: "
            f"{piece.missed / piece.students:.0%}, where {piece.usual_missed_rate:.0%} is usual."
            for piece in self.pieces
            if piece.flagged
        ]
        return found

    def withdrawals(self) -> str:
        row = self.row
        return (
            f"As reported on {day(row.reported_to)}, {row.withdrawn:,} of its {row.students:,} "
            f"students ({row.withdrawn_rate:.1%}) have withdrawn, against "
            f"{self._earlier('withdrawn_rate', 1)} at the same point. "
            + _by_chance(row.withdrawals_p)
        )

    @cached_property
    def worst_piece(self) -> SimpleNamespace | None:
        settled = [each for each in self.pieces if self.is_settled(each) and each.lost_here]
        return max(settled, key=lambda piece: piece.lost_here, default=None)

    def is_settled(self, piece: SimpleNamespace) -> bool:
        return bool((self.row.as_of - piece.due_on).days >= SETTLED_DAYS)

    def where(self) -> str:
        return f"{self._worst_week()} {self._worst_deadline()}".strip()

    def _worst_week(self) -> str:
        shares = self.offerings[0].withdrawn_by_week or []
        counts = [round((now - before) * self.row.students) for before, now in pairwise(shares)]
        if max(counts, default=0) < _LEAST_PEAK:
            return ""
        weeks = [str(week) for week, count in enumerate(counts, 1) if count == max(counts)]
        return (
            f"Of its whole teaching weeks, withdrawals peaked in week{'s' * (len(weeks) > 1)} "
            f"{series(weeks)}, at {max(counts):,}."
        )

    def _worst_deadline(self) -> str:
        if not self.pieces:
            return "It has no work past its deadline that can be counted."
        if self.pieces[0].lost_here is None:
            return "Its activity is not known, so neither is who stopped coming."
        if not (piece := self.worst_piece):
            return f"Nobody has stopped at a deadline that is {SETTLED_DAYS} days old or more."
        usual = ""
        if piece.usual_lost_rate is not None:
            usual = f", where about {piece.usual_lost_rate * piece.students:,.0f} would be usual"
        return (
            f"Of the deadlines that are {SETTLED_DAYS} days old or more, it lost most at "
            f"{self.name_of(piece)}: {counted(piece.lost_here, 'student')}{usual}."
        )

    def charts(self) -> list[Chart]:
        if not self.offerings[0].withdrawn_by_week:
            return []
        layers = []
        for offering in self.offerings:
            shares = list(offering.withdrawn_by_week or [])
            weeks: list[float] = list(range(len(shares)))
            # The running course's line ends on the figure that was compared.
            if not offering.terms_ago:
                whole = -(-self.row.reported_day // 7)
                weeks[whole:] = [round(self.row.reported_day / 7, 2)]
                shares[whole:] = [self.row.withdrawn_rate]
            points, tone = {"week": weeks, "share": shares}, TONES[offering.terms_ago]
            label = offering.offering if offering.terms_ago else "This offering"
            layers.append(layer("line", label, points, tone, x="week", y="share"))
        caption = (
            f"The share who had withdrawn. This offering is known to {day(self.row.reported_to)}."
        )
        x, y = Axis("Teaching weeks completed", start=0), Axis("Withdrawn", "percent", start=0)
        return [Chart(f"Withdrawals from {self.row.course_id}", caption, x, y, layers)]

    def _earlier(self, rate: str, places: int) -> str:
        return series(
            f"{getattr(each, rate):.{places}%} in {each.offering}"
            for each in self.offerings[1:]
            if getattr(each, rate) is not None
        )


class Selection:
    """One page's courses, which come with the flagged first and then the least like their past."""

    def __init__(self, courses: list[Course]) -> None:
        self.all = courses
        self.measured = [course for course in courses if course.row.as_of]
        self.waiting = [course.row.course_id for course in courses if not course.row.as_of]
        self.compared = [course for course in courses if course.is_compared]
        self.flagged = [course for course in courses if course.row.flagged]
        notable = [course for course in self.measured if course.is_notable]
        self.notable = sorted(notable, key=lambda course: course.row.withdrawals_p)[:_MOST_NAMED]
        named = self.flagged + self.notable
        others = [each for each in self.measured if not (each.row.flagged or each in self.notable)]
        self.shown = named + others[: max(_SHOWN - len(named), 0)]
        self.drawn = self.shown[:_MOST_DRAWN]
        self.forecast = [course.row for course in self.measured if course.row.fail_rate is not None]
        self.has_dfw = any(row.dfw_rate not in (None, row.fail_rate) for row in self.forecast)
        self.by_forecast = sorted(self.measured, key=lambda course: -(course.row.fail_rate or -1))

    def overall(self) -> str | None:
        """A change that the whole term shares flags no course, so it is stated here."""
        rows = [each.row for each in self.compared if each.row.withdrawals_p is not None]
        if not rows:
            return None
        students, withdrawn = (sum(vars(row)[n] for row in rows) for n in ("students", "withdrawn"))
        usual = sum(row.usual_withdrawn_rate * row.students for row in rows)
        return (
            f"In the {counted(len(rows), 'course')} whose withdrawals can be compared, "
            f"{withdrawn:,} of {students:,} enrolments ({withdrawn / students:.1%}) have been "
            f"withdrawn. At their usual rates it would be {usual:,.0f} ({usual / students:.1%})."
        )


def _by_chance(p: float) -> str:
    if p < 1e-4:
        return "On any one night, under 1 unchanged course in 10,000 looks this bad."
    one_in = float(f"{1 / p:.2g}")
    return f"On any one night, about 1 unchanged course in {one_in:,.0f} looks this bad."
