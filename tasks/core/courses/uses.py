"""The versions of each course in an activity source, cut into the times that it was used.

A new name or new dates correct the use under way. A start that moves on to another term, after a
class has worked there, begins a new use. So does any change that comes with a rebuilt site.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.settings import Settings
from stillhere.tasks.settings.calendar import NO_END, Calendar

DAY = timedelta(days=1)
# Activity counts from this long before day 0, and a start that moves by less is only put off.
LEAD_IN = timedelta(days=28)
# As open_ended() in sql/warehouse/session.sql.
OPEN_ENDED = 253402214400

# A source, and its id for a course.
Place = tuple[str, str]


class Dates(NamedTuple):
    start: date | None = None
    end: date | None = None

    @classmethod
    def declared(cls, settings: Settings, course_id: str) -> "Dates":
        return cls.of(settings.declared_calendar(course_id))

    @classmethod
    def of(cls, calendar: Calendar) -> "Dates":
        return cls(calendar.start, NO_END if calendar.rolling else calendar.end)

    def over(self, other: "Dates") -> "Dates":
        return Dates(self.start or other.start, self.end or other.end)

    def overlaps(self, other: "Dates") -> bool:
        """A date that is not known is no obstacle."""
        start = max(self.start or date.min, other.start or date.min)
        return start <= min(self.end or date.max, other.end or date.max)


@dataclass(frozen=True)
class Version:
    code: str
    dates: Dates
    declared: Dates
    read_after: int
    last_read: int
    # It was not yet so on the first of these days, and was by the second.
    unchanged_on: date
    seen_on: date


@dataclass(frozen=True)
class Log:
    """What the events say of a place."""

    # The days on which a class was at work there. Known only if it has changed or gone.
    class_days: list[date]
    reset_on: list[date]
    deleted_at: list[int]
    # Courses that ended by this day may have lost their events to retention.
    pruned_until: date


@dataclass(eq=False)
class Use:
    place: Place
    log: Log
    versions: list[Version] = field(default_factory=list)
    from_read: int = 0
    to_read: int = OPEN_ENDED
    # When the site that it is on was built, and when it was deleted or a site without it was built.
    site_from: int = 0
    lost_at: int | None = None
    # The source's dates and those of the settings, as they were until it had finished.
    dates: Dates = field(default_factory=Dates)
    declared: Dates = field(default_factory=Dates)

    @property
    def first(self) -> Version:
        return self.versions[0]

    @property
    def last(self) -> Version:
        return self.versions[-1]

    @cached_property
    def codes(self) -> set[str]:
        return {version.code.upper() for version in self.versions}

    @property
    def calendar(self) -> Dates:
        return self.declared.over(self.dates)

    def add(self, version: Version) -> None:
        if not self.had_finished(version.seen_on):
            self.dates, self.declared = version.dates, version.declared.over(self.declared)
            if (self.dates.start or date.min) > (self.declared.end or date.max):
                # Its code still names an earlier term.
                self.declared = Dates()
        self.versions.append(version)

    def was_taught(self, until: date = date.max) -> bool:
        start, end = self.calendar.start or date.min, min(self.calendar.end or date.max, until)
        return end <= self.log.pruned_until or any(start <= d <= end for d in self.log.class_days)

    def had_finished(self, day: date) -> bool:
        """The night after the last day still reads what was changed on it."""
        end = self.calendar.end
        return end is not None and (day - end).days > 1 and self.was_taught()

    def replaces(self, other: "Use") -> bool:
        """Whether this came later, and the other then lost a code that they share or was gone."""
        if self.place[0] != other.place[0] or self.first.read_after <= other.first.read_after:
            return False
        taken = (self.codes & other.codes) - {other.last.code.upper()}
        return bool(taken) or other.last.last_read < self.last.last_read


def find(ctx: Context, reassignments: pl.DataFrame, pruned_until: date) -> list[Use]:
    """Every use, from the best source down, and within a source from the oldest."""
    settings = ctx.settings
    class_days = {(s, c): days for s, c, days in ctx.db.query("core/courses/class_days").rows()}
    clearances = ctx.db.query("core/courses/clearances", timezone=settings.timezone)
    cleared = {(s, c): times for s, c, *times in clearances.rows()}
    histories = defaultdict[Place, list[Version]](list)
    newest_listing = defaultdict[str, int](int)
    for source, lms_id, code, start, end, *reads in ctx.db.query(
        "core/courses/lms_versions", timezone=settings.timezone
    ).rows():
        version = Version(code, Dates(start, end), Dates.declared(settings, code), *reads)
        histories[source, lms_id].append(version)
        newest_listing[source] = max(newest_listing[source], version.last_read)
    rebuilt = defaultdict[str, list[int]](list)
    for source, moment in reassignments.rows():
        if moment <= newest_listing[source]:
            rebuilt[source].append(moment)

    uses = []
    for place, versions in histories.items():
        reset_on, deleted_at = cleared.get(place, ([], []))
        log = Log(class_days.get(place, []), reset_on, deleted_at, pruned_until)
        uses += _cut(settings, Use(place, log), versions, rebuilt[place[0]])
    return sorted(
        uses, key=lambda use: (priority(settings, use.place[0]), use.place[0], use.first.read_after)
    )


def priority(settings: Settings, source: str) -> int:
    """A source that has left the settings comes last."""
    return settings.sources[source].priority if source in settings.sources else 100


def _cut(
    settings: Settings, first: Use, versions: list[Version], reassignments: list[int]
) -> list[Use]:
    uses = [first]
    first.add(versions[0])
    for before, version in pairwise(versions):
        use = uses[-1]
        if between := [at for at in reassignments if before.last_read < at <= version.read_after]:
            for earlier in uses:
                earlier.to_read = min(earlier.to_read, between[-1] - 1)
            uses.append(Use(use.place, use.log, from_read=between[-1]))
        elif _is_another_term(settings, use, version):
            uses.append(Use(use.place, use.log, from_read=use.from_read))
        elif (
            len(uses) > 1
            and uses[-2].from_read == use.from_read
            and not _is_another_term(settings, uses[-2], version)
        ):
            # The move to another term was a slip, and has been taken back.
            uses.pop()
        uses[-1].add(version)

    for use in uses:
        use.site_from = max((at for at in reassignments if at <= use.first.read_after), default=0)
        if use is uses[-1] or use.to_read < OPEN_ENDED:
            ends = [*reassignments, *use.log.deleted_at]
            use.lost_at = min((at for at in ends if at > use.last.last_read), default=None)
    for use, later in pairwise(uses):
        if use.from_read == later.from_read:
            _hand_over(use, later)
    return uses


def _is_another_term(settings: Settings, use: Use, version: Version) -> bool:
    old = max(filter(None, [use.dates.start, use.declared.start]), default=None)
    new = max(filter(None, [version.dates.start, version.declared.start]), default=None)
    if old is None or new is None or new <= old:
        return False
    terms = {settings.matching.module_and_term(v.code.upper())[1] for v in (use.first, version)}
    is_renamed = len(terms - {None}) > 1
    if new > (use.calendar.end or date.max):
        return is_renamed or use.was_taught()
    return new - old >= LEAD_IN and (is_renamed or use.was_taught(new - LEAD_IN))


def _hand_over(use: Use, later: Use) -> None:
    """Settle what two uses share when the name and the dates were changed on different days."""
    if use.dates.end and later.dates.start and later.dates.start > (use.dates.start or date.min):
        use.dates = Dates(use.dates.start, min(use.dates.end, later.dates.start - DAY))
    shared = {use.last.code} & {later.first.code}
    for side in (use, later):
        side.versions = [v for v in side.versions if v.code not in shared] or side.versions
