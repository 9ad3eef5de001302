"""Which incidents happen when: scripts with every kind, and random sequences."""

from dataclasses import astuple
from datetime import date, timedelta
from random import Random

from stillhere.tasks.simulation import University
from stillhere.tasks.simulation.incidents import accounts, courses, feeds, project, registrar
from stillhere.tasks.simulation.incidents.moodle_site import CONTENTS
from stillhere.tasks.simulation.university import COURSE_CREATED

UNIVERSITY = University(
    students=40,
    largest_class=24,
    usual_class=10,
    largest_class_clicks=2,
    usual_clicks=2,
    late_share=0,
)
FIRST, SECOND, THIRD = UNIVERSITY.terms
# Each is the date of an extract. The first term has ended before the first night. As with
# nightly runs, every course and account is read at least once before anything deletes it.
NIGHTS = LAST_YEAR, RESULTS, DAY_0, WEEK_1, WEEK_5, WEEK_10 = (
    *map(SECOND.day, (35, 147)),
    *map(THIRD.day, (0, 7, 35, 70)),
)
ROLLOVER = THIRD.day(COURSE_CREATED)

MODULES = ("MATH101", "COSC121", "STAT101")
# They pass MATH101-24S1, and have earlier courses. The graduates have none in 24S1.
STUDENTS = ("00400042", "00400189", "00400196", "00400203", "00400210", "00400231", "00400112")
GRADUATES = ("00400049", "00400077", "00400161")
ONE, TWO, THREE, FOUR = STUDENTS[:4]


def ago(night, days):
    return night - timedelta(days)


def codes(term):
    return tuple(f"{module}-{term.name}" for module in MODULES)


def swapped(on, corrected_on, first, second):
    return accounts.AccountsMislabelled(on, ((first, second), (second, first)), corrected_on)


# Every kind of incident, by name. Those of one script can share their nights, which are dear.
SCRIPTS = {
    "between terms": {
        "old courses renamed": [courses.CoursesRenamed(ago(ROLLOVER, 3), codes(FIRST))],
        "old course deleted": [courses.CourseDeleted(ago(ROLLOVER, 2), "STAT101-23S2")],
        "account deleted": [accounts.AccountDeleted(ago(ROLLOVER, 1), GRADUATES[1])],
        "course reset": [courses.CourseReset(ROLLOVER, "COSC121-23S2", "COSC121-24S1")],
        "extracts archived": [registrar.ExtractsArchived(ROLLOVER)],
        "extract cut in week 1": [registrar.ExtractCut(WEEK_1, 0.1)],
    },
    "new site and settings": {
        "site rebuilt": [courses.SiteRebuilt(ROLLOVER)],
        "outage of a renamed source": [
            project.SourceRenamed(ago(DAY_0, 5), "moodle", "learn"),
            feeds.ExportStopped(ago(WEEK_1, 3)),
        ],
        "term added after an acceptance": [
            registrar.ExtractWithJunk(DAY_0),
            project.TermAdded(ago(WEEK_1, 5), "25S1"),
        ],
    },
    "changes in term": {
        "student returned": [
            registrar.StudentReturned(ago(WEEK_5, 12), "MATH101-24S1", FOUR, ago(WEEK_5, 5))
        ],
        "id changed": [accounts.StudentIdChanged(ago(WEEK_5, 10), ONE, f"{ONE}N")],
        "account recreated": [accounts.AccountRecreated(ago(WEEK_5, 9), TWO)],
        "account merged": [accounts.AccountMerged(ago(WEEK_5, 8), THREE)],
        "course restored": [courses.CourseRestored(ago(WEEK_5, 7), "COSC121-24S1")],
        "course restored beside itself": [
            courses.CourseRestored(ago(WEEK_5, 6), "MATH101-24S1", True)
        ],
        "running course renamed": [
            courses.CoursesRenamed(ago(WEEK_5, 5), ("DATA121-24S1",), "Data")
        ],
        "course recoded": [registrar.CourseRecoded(ago(WEEK_5, 5), "STAT101-24S1", "STAT102-24S1")],
        "only cron logged": [feeds.OnlyCronLogged(ago(WEEK_5, 3))],
        "enrolments cut": [feeds.TableCut(ago(WEEK_5, 2), "enrolments")],
        "warehouse lost": [project.WarehouseLost(WEEK_5)],
    },
    "losses in term": {
        "extracts stopped": [registrar.ExtractsStopped(ago(WEEK_5, 27))],
        "log purged": [feeds.LogPurged(ago(WEEK_5, 6), 120)],
        "course cancelled": [registrar.CourseCancelled(ago(WEEK_5, 5), "STAT101-24S1")],
        "all ids blanked": [feeds.StudentIdsBlanked(ago(WEEK_5, 3))],
        "warehouse damaged": [project.WarehouseDamaged(WEEK_5)],
    },
    "slips that are corrected": {
        "id mistyped": [
            accounts.AccountsMislabelled(ago(WEEK_5, 6), ((THREE, "4OO196"),), WEEK_10)
        ],
        "ids swapped": [swapped(ago(WEEK_5, 5), WEEK_10, ONE, TWO)],
        "warehouse replaced": [project.WarehouseReplaced(WEEK_10)],
    },
    "last year": {
        "nobody matches": [feeds.StudentIdsBlanked(FIRST.day(-30))],
        "student returned and passed": [
            registrar.StudentReturned(SECOND.day(30), "COSC121-23S2", ONE, SECOND.day(40))
        ],
    },
}
SINGLES = {name: each for script in SCRIPTS.values() for name, each in script.items()}


def last_night(incidents):
    """The first night by which all of them have played out."""
    over = max(day for each in incidents for day in astuple(each) if isinstance(day, date))
    return min(night for night in NIGHTS if night >= over)


def random_year(seed):
    """Up to three changes and a fault between two nights."""
    draw = _Draw(Random(seed))
    incidents = []
    for night in (RESULTS, WEEK_1, WEEK_5, WEEK_10):
        if night == WEEK_1:
            incidents += draw.rollover()
        for days, change in zip((6, 5, 4), draw.random.sample(draw.changes(night), 3), strict=True):
            incidents += change(ago(night, days))
        if night != RESULTS and draw.random.random() < 0.6:
            incidents.append(draw.fault(night))
    return incidents


class _Draw:
    """Hands out each course, student and one-off change at most once."""

    def __init__(self, random):
        self.random = random
        self.students = random.sample(STUDENTS, len(STUDENTS))
        self.graduates = list(GRADUATES)
        self.finished = random.sample(codes(FIRST) + codes(SECOND), 2 * len(MODULES))
        self.running = random.sample(codes(THIRD), len(MODULES))
        # Some students repeat MATH101, and under another code they rightly would not.
        self.registered = random.sample(codes(THIRD)[1:], 2)
        self.sources = ["moodle", "jade"]

    def rollover(self):
        """The site is rebuilt, or a course is reset for the new term."""
        reusable = [code for code in self.finished if code in codes(SECOND)]
        if self.random.random() < 0.4 or not reusable:
            self.finished.clear()
            return [courses.SiteRebuilt(ROLLOVER)]
        code = reusable[0]
        self.finished.remove(code)
        return [courses.CourseReset(ROLLOVER, code, code.replace(SECOND.name, THIRD.name))]

    def changes(self, night):
        """Functions of a date, each of which gives one incident or, with nobody left, none."""
        later = ago(night, -7)

        def each(pool, make):
            return lambda on: [make(on, pool.pop())] if pool else []

        changes = [
            each(self.finished, lambda on, code: courses.CoursesRenamed(on, (code,))),
            each(self.students, lambda on, id: accounts.StudentIdChanged(on, id, f"{id}N")),
            each(self.students, accounts.AccountRecreated),
            each(self.students, accounts.AccountMerged),
            each(
                self.students, lambda on, id: accounts.AccountsMislabelled(on, ((id, None),), later)
            ),
            each(self.sources, lambda on, name: project.SourceRenamed(on, name, f"{name}2")),
            lambda on: [feeds.LogPurged(on, 120)],
            lambda on: [project.TermAdded(on, f"T{on:%y%m%d}")],
        ]
        if night == RESULTS:
            return changes
        return [
            *changes,
            each(self.finished, courses.CourseDeleted),
            each(self.graduates, accounts.AccountDeleted),
            each(self.running, lambda on, code: courses.CoursesRenamed(on, (code,), "New {}")),
            each(self.running, lambda on, code: courses.CourseRestored(on, code, on.day % 2 == 0)),
            each(self.registered, registrar.CourseCancelled),
            each(self.registered, lambda on, code: registrar.CourseRecoded(on, code, f"X{code}")),
            each(
                self.students,
                lambda on, id: registrar.StudentReturned(on, "MATH101-24S1", id, later),
            ),
        ]

    def fault(self, night):
        on = ago(night, 3)
        faults = [
            feeds.TableCut(on, self.random.choice(list(CONTENTS))),
            feeds.ExportStopped(on),
            feeds.OnlyCronLogged(on),
            registrar.ExtractCut(night, self.random.choice([0.1, 0.5])),
            registrar.ExtractWithJunk(night),
            self.random.choice([project.WarehouseLost, project.WarehouseDamaged])(night),
        ]
        if night > WEEK_1:
            faults.append(registrar.ExtractsStopped(ago(night, 27)))
        return self.random.choice(faults)
