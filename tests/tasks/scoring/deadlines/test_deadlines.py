import shutil
from datetime import date, timedelta

import pytest
from polars.testing import assert_frame_equal
from sklearn.metrics import brier_score_loss

from stillhere.tasks.scoring import deadlines
from support.oulad import AS_OF, write_oulad
from support.project import opened, rows
from support.risk import project_of, tonight

START = date(2014, 10, 1)


@pytest.fixture
def trained(scored_project, tmp_path):
    with opened(shutil.copytree(scored_project, tmp_path / "project", symlinks=True)) as ctx:
        yield ctx


def scores(ctx, as_of=AS_OF):
    return deadlines.score(ctx, tonight(ctx, as_of))


def handed_in(ctx, day):
    """Who ever hands in the piece that is due on a day of the course."""
    sql = """SELECT s.student_id, submitted_on FROM submissions s
        JOIN assessments USING (course_id, assessment_id) WHERE due_on = ?"""
    return dict(rows(ctx, sql, START + timedelta(day)))


@pytest.mark.thorough
def test_the_next_piece_is_the_first_not_handed_in_and_own_deadlines_win(small):
    as_of, handed = START + timedelta(43), handed_in(small, 45)
    extended = next(student for student, day in handed.items() if day > as_of)
    rows(
        small,
        """INSERT INTO assessments SELECT * REPLACE (? AS student_id, due_on + 7 AS due_on)
        FROM assessments WHERE due_on = ?""",
        extended,
        START + timedelta(45),
    )
    found = dict(scores(small, as_of).select("student_id", "next_due_on").iter_rows())
    days = {student: 70 if handed.get(student, date.max) <= as_of else 45 for student in found}
    assert found == {s: START + timedelta(day) for s, day in (days | {extended: 52}).items()}
    assert set(days.values()) == {45, 70}


@pytest.mark.thorough
def test_work_that_is_not_required_is_passed_over(small):
    rows(small, "UPDATE assessments SET required = false WHERE due_on = ?", START + timedelta(70))
    assert set(scores(small)["next_due_on"]) == {START + timedelta(95)}


@pytest.mark.thorough
def test_exams_and_practice_are_not_pieces_and_after_the_last_there_is_none(small):
    rows(small, "UPDATE assessments SET weight = 0 WHERE due_on = ?", START + timedelta(45))
    rows(small, "UPDATE assessments SET kind = 'exam' WHERE due_on = ?", START + timedelta(70))
    assert set(scores(small, START + timedelta(30))["next_due_on"]) == {START + timedelta(95)}
    assert scores(small, START + timedelta(96)).is_empty()


def test_it_foresees_who_will_miss_and_trains_once_a_week(trained, monkeypatch):
    found = scores(trained)
    missed = ~found["student_id"].is_in(list(handed_in(trained, 70)))
    # In this simulation, those who have gone hand in nothing, and the rest miss work by chance.
    gone = tonight(trained)["days_since_active"] >= 21
    assert found["p_miss_next"].filter(gone).mean() > 3 * found["p_miss_next"].filter(~gone).mean()
    assert found["p_miss_next"].mean() == pytest.approx(missed.mean(), abs=0.06)
    monkeypatch.setattr("stillhere.tasks.scoring.deadlines.scores.outcomes", None)
    assert_frame_equal(scores(trained), found, check_exact=True)
    assert len(scores(trained, AS_OF + timedelta(1)))


@pytest.mark.thorough
def test_with_no_history_it_learns_from_the_running_term(tmp_path, monkeypatch):
    """Here far more work is missed than the starter expects."""
    tables = write_oulad(tmp_path / "data", students=300, presentations=["2014J"])
    tables["studentAssessment"] = tables["studentAssessment"].sample(fraction=0.6, seed=0)
    as_of = START + timedelta(90)
    with project_of(tmp_path, tables) as ctx:
        found, handed = scores(ctx, as_of), handed_in(ctx, 95)
        monkeypatch.setattr("stillhere.tasks.scoring.deadlines.scores._regressions", lambda *_: {})
        unrefined = scores(ctx, as_of)
    missed = ~found["student_id"].is_in(list(handed))
    ours, starter = (brier_score_loss(missed, each["p_miss_next"]) for each in (found, unrefined))
    assert ours < starter - 0.005
