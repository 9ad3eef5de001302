"""Each column of an extract mapped wrongly in turn, and each code's meaning swapped or dropped.

One mistake is drawn for each. With STILLHERE_EVERY_MISTAKE=1 all are tried, in about 90 s.
"""

import os
import random
import shutil
from contextlib import suppress

import pytest

from stillhere.tasks.base.errors import StillhereError
from support import college
from support.college import AS_OF, COLUMNS, GRADES, STATUSES
from support.project import ingested, rows

pytestmark = pytest.mark.thorough

TABLES = {"columns": COLUMNS, "statuses": STATUSES, "grades": GRADES}
CHOICES = {
    "columns": [*COLUMNS.values(), "Changed"],
    "statuses": list(STATUSES.values()),
    "grades": ["pass", "fail", "withdrawn"],
}
MISTAKES = [
    (table, key, wrong)
    for table, right in TABLES.items()
    for key in right
    for wrong in [*CHOICES[table], None]
    if wrong != right[key]
]
# These give a university that could exist, so only a person who reads `check` can tell.
UNCAUGHT = {
    *(("DD", "enrolled"), ("DD", "withdrawn"), ("WL", "enrolled"), ("WL", "withdrawn")),
    *(("C", "fail"), ("C", "withdrawn")),
}


def drawn():
    if os.environ.get("STILLHERE_EVERY_MISTAKE"):
        return MISTAKES
    chance = random.Random(3)
    keys = dict.fromkeys(mistake[:2] for mistake in MISTAKES)
    return [chance.choice([each for each in MISTAKES if each[:2] == key]) for key in keys]


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    return folder, college.write(folder)


def outcomes(folder, **tables):
    with ingested(folder, college.settings(**tables), AS_OF, is_plausible=True) as ctx:
        found = rows(
            ctx,
            "SELECT course_id, student_id, state, passed FROM enrolments "
            "WHERE known_from <= $1 AND $1 < known_until AND state IN ('enrolled', 'withdrawn')",
            AS_OF,
        )
        return {row[:2]: row[2:] for row in found}


def test_the_right_settings_give_the_true_outcomes(exports, tmp_path):
    assert outcomes(shutil.copytree(exports[0], tmp_path / "copy")) == exports[1]


@pytest.mark.parametrize(("table", "key", "wrong"), drawn())
def test_a_mistake_stops_the_run_or_changes_no_outcome(exports, tmp_path, table, key, wrong):
    stated = {name: its for name, its in (TABLES[table] | {key: wrong}).items() if its}
    found = truth = exports[1]
    with suppress(StillhereError):
        found = outcomes(shutil.copytree(exports[0], tmp_path / "copy"), **{table: stated})
    assert (found == truth) == ((key, wrong) not in UNCAUGHT)
