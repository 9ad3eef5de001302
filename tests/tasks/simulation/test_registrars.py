"""One university with sections, exported by three registrars."""

from dataclasses import replace

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from stillhere.tasks.simulation import AS_OF, TINY, simulate
from support.command import query
from support.nights import run_night, without_report

pytestmark = pytest.mark.thorough

UNIVERSITY = replace(TINY, finished_terms=1, sections=True, extract_every=63)
SCORES = "SELECT COLUMNS(lambda c: c <> 'run_id') FROM student_scores ORDER BY ALL"
OUTCOMES = """
SELECT course_id, student_id, state, passed FROM enrolment_history
JOIN courses USING (course_id) WHERE term = '23S2'
QUALIFY as_of = max(as_of) OVER (PARTITION BY course_id, student_id)
"""


def scored(folder, registrar):
    truth = simulate(folder, replace(UNIVERSITY, registrar=registrar))
    run_night(folder, AS_OF, runner=without_report)
    return truth


@pytest.fixture(scope="module")
def jade(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jade")
    scored(folder, "jade")
    return query(folder, SCORES)


@pytest.mark.parametrize("registrar", ["banner", "peoplesoft"])
def test_every_registrar_gives_the_same_scores_and_the_true_outcomes(jade, tmp_path, registrar):
    truth = scored(tmp_path, registrar)
    assert_frame_equal(query(tmp_path, SCORES), jade)
    found = query(tmp_path, OUTCOMES).join(truth.enrolments, ["course_id", "student_id"])
    assert set(found.select("outcome", "state", "passed").rows()) - {
        ("vanished", "vanished", None)
    } == {
        ("passed", "enrolled", True),
        ("failed", "enrolled", False),
        ("unknown", "enrolled", None),
        ("withdrawn", "withdrawn", False),
        ("refunded", "dropped", None),
    }


def test_a_half_term_section_counts_its_own_days_and_work(jade):
    late = jade.filter(pl.col("course_id").str.starts_with("MATH101-24S1-003"), status="scored")
    # It began 14 days ago, and one of the four pieces due in its Moodle course has come since.
    assert (set(late["duration"]), late["work_due"].max()) == ({14}, 1)
