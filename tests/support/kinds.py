"""A small simulated project for each kind of source, as its exports stood on any day.

The tests in flows/test_leaks.py run on every entry of KINDS, so a new kind adds one here.
"""

from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from stillhere.tasks.simulation import AS_OF, TINY, simulate
from stillhere.tasks.simulation.events import IP_ADDRESS
from stillhere.tasks.simulation.platforms import simulate_on
from stillhere.tasks.simulation.site import MARKER
from support import oulad
from support.logs_report import Entry, write_report

# Every personal value in these projects' exports contains one of these.
PERSONAL = (MARKER, IP_ADDRESS, "CANARY", "203.0.113.7")


class Kind(NamedTuple):
    """`write(folder, day)` writes stillhere.toml, and in exports/ all that was known by the day.

    A course is running on `as_of`, and each column in `filled` then has a value for all scored.
    """

    write: Callable[[Path, date], None]
    as_of: date
    filled: tuple[str, ...] = ("p_alive", "p_engaged", "p_withdraw_28d", "p_fail")


def _moodle_tables_and_jade(folder, day):
    university = replace(TINY, finished_terms=1, usual_class=40, lecture_goers=0.2)
    truth = simulate(folder, university, day)
    # A value that would give the outcome away if it were seen before its date.
    fees = truth.enrolments.filter(pl.col("left_on") <= day).select(
        "student_id", "course_id", date="left_on", fees=100, name=pl.lit("CANARY Name")
    )
    fees.write_csv(folder / "exports" / "fees.csv")
    with truth.config.open("a") as config:
        config.write(
            '[sources.fees]\nkind = "features"\npath = "exports/fees.csv"\nvalues = ["fees"]\n'
        )


def _on(platform, folder, day):
    simulate_on(platform, folder, replace(TINY, finished_terms=0), day)


def _oulad(folder, day):
    data = folder / "exports"
    tables = oulad.write_oulad(data, students=70, presentations=("2014B", "2014J"))
    day_number = (day - date(2014, 10, 1)).days
    if day_number < oulad.LENGTH:
        tables = oulad.known_by(tables, day_number)
    students = tables["studentInfo"].with_columns(name=pl.lit("CANARY Name"))
    oulad.save(data, tables | {"studentInfo": students})
    (folder / "stillhere.toml").write_text(oulad.SETTINGS.format(path="exports"))


def _moodle_logs(folder, day):
    start, random = datetime.combine(TINY.terms[-1].start, time(10)), np.random.default_rng(0)
    # Some students first come after the as-of date, and some have left by then.
    first, last = np.sort(random.integers(-60, 160, (2, 40)), axis=0)
    entries = [
        Entry(start + timedelta(number, minutes=student), 100 + student)
        for number in range(120)
        for student in range(40)
        if random.random() < 0.6 and first[student] <= number <= last[student]
    ]
    write_report(folder / "exports" / "logs.csv", [e for e in entries if e.time.date() <= day])
    (folder / "stillhere.toml").write_text(
        '[sources.download]\nkind = "moodle-logs"\npath = "exports/logs.csv"\ncourse_id = "ALGO2"\n'
        f"[courses.ALGO2]\nstart = {start.date()}\nend = {start.date() + timedelta(119)}\n"
    )


KINDS = {
    "moodle-tables, jade, swipes and features": Kind(_moodle_tables_and_jade, AS_OF),
    "canvas": Kind(partial(_on, "canvas"), AS_OF, filled=("p_alive", "p_fail", "work_due")),
    "xapi": Kind(partial(_on, "xapi"), AS_OF, filled=("p_alive", "p_fail")),
    "events and coursework": Kind(partial(_on, "plain"), AS_OF, filled=("p_alive", "work_due")),
    "oulad": Kind(_oulad, oulad.AS_OF),
    "moodle-logs": Kind(_moodle_logs, AS_OF, filled=("p_alive",)),
}
