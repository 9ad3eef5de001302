"""The shared project: a small simulated university on Moodle, with a registrar, a card reader
and a table of its own. Its fixtures are built once for a whole run. Copy one before changing it.
"""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import polars as pl
import pytest

from stillhere.tasks.simulation import TINY, simulate
from support.nights import CHEAP_MODELS, TONIGHT, run_backfill, run_night
from support.once import built_once
from support.personal import run_and_keep_printed
from support.project import copied
from support.waiting import wait_for

# With no late rows, hindsight has nothing to add to a night.
UNIVERSITY = replace(TINY, finished_terms=1, usual_class=40, lecture_goers=0.2, late_share=0)
SMALL_DEMO = replace(TINY, finished_terms=1)
EVERY = 3
# A teaching week and a calendar week end between the first two.
NIGHTS = FRIDAY, MONDAY, _ = [TONIGHT - timedelta(n * EVERY) for n in (2, 1, 0)]
# By then the running courses have ended, and their results are in.
LATER = timedelta(120)
FEES = '[sources.fees]\nkind = "features"\npath = "exports/fees.csv"\nvalues = ["fees"]\n'


def export(folder, day):
    """Write the settings, and in exports/ all that was known by the day."""
    truth = simulate(folder, UNIVERSITY, day)
    # A value that would give the outcome away if it were seen before its date.
    fees = truth.enrolments.filter(pl.col("left_on") <= day).select(
        "student_id", "course_id", date="left_on", fees=100, name=pl.lit("CANARY Name")
    )
    fees.write_csv(folder / "exports" / "fees.csv")
    add_settings(folder, FEES + CHEAP_MODELS)


def add_settings(folder, text):
    with (folder / "stillhere.toml").open("a") as config:
        config.write(f"\n{text}\n")


@pytest.fixture(scope="session")
def day_old(tmp_path_factory):
    """After the nights before TONIGHT, each on that night's exports. Tonight's have come."""

    def build(folder):
        for night in (FRIDAY, MONDAY):
            export(folder, night)
            run_night(folder, night)
        export(folder, TONIGHT)

    return built_once(tmp_path_factory, "day_old", build)


@pytest.fixture(scope="session")
def undisturbed(day_old, prefect_dir, tmp_path_factory):
    """The same after `stillhere run` for TONIGHT. Beside it is a copy of Prefect's folder."""

    def is_recorded():
        with closing(sqlite3.connect(prefect_dir / "prefect.db", timeout=60)) as history:
            last = "SELECT name FROM task_run WHERE flow_run_id = ({}) AND end_time IS NOT NULL"
            steps = history.execute(last.format("SELECT id FROM flow_run ORDER BY created DESC"))
            return any(name.startswith("report") for (name,) in steps)

    def build(folder):
        project = copied(day_old, folder / "project")
        run_and_keep_printed(project, TONIGHT)
        # The server writes steps down a little after they end.
        wait_for(is_recorded)
        shutil.copytree(prefect_dir, folder / "prefect")

    return built_once(tmp_path_factory, "undisturbed", build) / "project"


@pytest.fixture(scope="session")
def hindsight(tmp_path_factory):
    """A fresh project that backfilled the same nights from the exports of months later."""

    def build(folder):
        export(folder, TONIGHT + LATER)
        run_backfill(folder, FRIDAY, TONIGHT, EVERY)

    return built_once(tmp_path_factory, "hindsight", build)


@pytest.fixture
def before_the_run(day_old, tmp_path):
    return copied(day_old, tmp_path / "university")


@pytest.fixture
def after_the_run(undisturbed, tmp_path):
    return copied(undisturbed, tmp_path / "university")
