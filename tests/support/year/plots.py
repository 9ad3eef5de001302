"""Which incidents happen when: each one alone, and random sequences of them."""

from datetime import timedelta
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
# Each is the date of an extract. The first term has ended before the first night.
NIGHTS = LAST_YEAR, RESULTS, WEEK_1, WEEK_5, WEEK_10 = (
    *map(SECOND.day, (35, 147)),
    *map(THIRD.day, (7, 35, 70)),
)
ROLLOVER = THIRD.day(COURSE_CREATED)

MODULES = ("MATH101", "COSC121", "STAT101")
# They pass MATH101-24S1, and have earlier courses. The graduates have none in 24S1.
STUDENTS = ("00400042", "00400189", "00400196", "00400203", "00400210", "00400231", "00400112")
GRADUATES = ("00400049", "00400077", "00400161")
ANA, BEN = STUDENTS[:2]


def ago(night, days):
    return night - timedelta(days)


def codes(term):
    return tuple(f"{module}-{term.name}" for module in MODULES)


def swapped(on, corrected_on, first, second):
    return accounts.AccountsMislabelled(on, ((first, second), (second, first)), corrected_on)


CHANGE, FAULT = ago(WEEK_5, 5), ago(WEEK_5, 3)
SINGLES = {
    "old courses renamed": [courses.CoursesRenamed(ROLLOVER, codes(FIRST) + codes(SECOND))],
    "running course renamed": [courses.CoursesRenamed(CHANGE, ("MATH101-24S1",), "Calculus")],
    "old course deleted": [courses.CourseDeleted(ROLLOVER, "COSC121-23S2")],
    "course reset": [courses.CourseReset(ROLLOVER, "COSC121-23S2", "COSC121-24S1")],
    "course restored": [courses.CourseRestored(ago(WEEK_10, 9), "MATH101-24S1")],
    "course restored beside itself": [courses.CourseRestored(CHANGE, "MATH101-24S1", True)],
    "site rebuilt": [courses.SiteRebuilt(ROLLOVER)],
    "id changed": [accounts.StudentIdChanged(CHANGE, ANA, f"{ANA}N")],
    "id mistyped": [
        accounts.AccountsMislabelled(ago(WEEK_5, 5), ((ANA, "4OO42"),), ago(WEEK_10, 5))
    ],
    "ids swapped": [swapped(ago(WEEK_5, 5), ago(WEEK_10, 5), ANA, BEN)],
    "ids swapped from the start": [swapped(FIRST.day(-30), ago(RESULTS, 5), ANA, BEN)],
    "account deleted": [accounts.AccountDeleted(ROLLOVER, GRADUATES[1])],
    "account recreated": [accounts.AccountRecreated(CHANGE, ANA)],
    "account merged": [accounts.AccountMerged(CHANGE, ANA)],
    "course cancelled": [registrar.CourseCancelled(CHANGE, "STAT101-24S1")],
    "course recoded": [registrar.CourseRecoded(CHANGE, "STAT101-24S1", "STAT102-24S1")],
    "student returned": [
        registrar.StudentReturned(SECOND.day(60), "COSC121-23S2", ANA, SECOND.day(80))
    ],
    "extracts stopped": [registrar.ExtractsStopped(ago(WEEK_5, 27))],
    "extracts archived": [registrar.ExtractsArchived(ROLLOVER)],
    "extract cut in week 1": [registrar.ExtractCut(WEEK_1, 0.1)],
    "enrolments cut": [feeds.TableCut(FAULT, "enrolments")],
    "export stopped": [feeds.ExportStopped(FAULT)],
    "only cron logged": [feeds.OnlyCronLogged(FAULT)],
    "log purged": [feeds.LogPurged(CHANGE, 120)],
    "all ids blanked": [feeds.StudentIdsBlanked(FAULT)],
    "outage of a renamed source": [
        project.SourceRenamed(ago(WEEK_1, 5), "moodle", "learn"),
        feeds.ExportStopped(FAULT),
    ],
    "term added after an acceptance": [
        registrar.ExtractWithJunk(WEEK_1),
        project.TermAdded(CHANGE, "25S1"),
    ],
    "warehouse lost": [project.WarehouseLost(WEEK_5)],
    "warehouse damaged": [project.WarehouseDamaged(WEEK_5)],
    "warehouse replaced": [project.WarehouseReplaced(WEEK_5)],
}


def random_year(seed):
    """Up to three changes and a fault before each night. No course or student has two."""
    draw = _Draw(Random(seed))
    incidents = []
    for night in NIGHTS[1:]:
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
            each(self.running, registrar.CourseCancelled),
            each(self.running, lambda on, code: registrar.CourseRecoded(on, code, f"X{code}")),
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
