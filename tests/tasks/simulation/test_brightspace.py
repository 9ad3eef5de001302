"""One university in Brightspace's data sets and in Canvas's tables."""

from dataclasses import replace

import pytest

from stillhere.tasks.simulation import AS_OF, TINY
from stillhere.tasks.simulation.platforms import simulate_on
from stillhere.tasks.simulation.site import MARKER
from stillhere.tasks.warehouse import contents
from support.project import ingested, rows
from support.university import LATER

KNOWN = "known_from <= $1 AND $1 < known_until"
# Brightspace counts visits, not clicks, and cannot tell whether a quiz is required of a student.
FACTS = [
    "SELECT course_id, student_id, date FROM daily_activity WHERE date <= $1",
    f"SELECT course_id, student_id, state, withdrawn_on FROM enrolments WHERE {KNOWN}",
    f"""SELECT course_id, assessment_id, student_id, due_on, required OR kind = 'quiz'
        FROM assessments WHERE {KNOWN}""",
    "FROM submissions WHERE submitted_on <= $1",
    f"""SELECT course_id, assessment_id, student_id, score, known_from FROM marks
        SEMI JOIN (FROM enrolments WHERE state = 'enrolled' AND {KNOWN})
            USING (course_id, student_id)
        WHERE {KNOWN}""",
]


def facts(folder, platform, day):
    simulate_on(platform, folder, replace(TINY, finished_terms=0), day)
    with ingested(folder) as ctx:
        for table in contents.tables(ctx.db):
            assert MARKER not in str(rows(ctx, f"FROM {table}"))
        return [set(rows(ctx, query, AS_OF)) for query in FACTS]


@pytest.mark.thorough
def test_a_later_export_gives_the_days_and_the_work_that_canvas_gave_at_the_time(tmp_path):
    ours = facts(tmp_path / "brightspace", "brightspace", AS_OF + LATER)
    theirs = facts(tmp_path / "canvas", "canvas", AS_OF)
    for one, other in zip(ours, theirs, strict=True):
        assert len(other) > 5
        assert one == other
