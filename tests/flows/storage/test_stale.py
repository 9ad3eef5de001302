"""What a person and a dashboard are told when the sources let a night down."""

from datetime import timedelta

import pytest

from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.scoring import engagement
from support.command import query, stillhere
from support.nights import TONIGHT, run_night
from support.university import add_settings, export

# A Sunday, whose run issues the next week's list.
SUNDAY = TONIGHT + timedelta(3)
LATEST = "SELECT DISTINCT as_of, days_stale, stale_data FROM latest_scores WHERE status = 'scored'"


@pytest.mark.thorough
def test_a_stale_registrar_is_never_shown_as_fresh(after_the_run, monkeypatch):
    folder = after_the_run
    monkeypatch.setattr("stillhere.tasks.operations.runs.health.has_last_night", lambda *_: True)
    assert query(folder, LATEST).rows() == [(TONIGHT, 0, None)]
    assert "All is well" in stillhere(folder, "status").out

    extracts = set((folder / "exports/jade").iterdir())
    export(folder, SUNDAY)
    for file in set((folder / "exports/jade").iterdir()) - extracts:
        file.unlink()
    add_settings(folder, "[validation]\nmax_extract_age_days = 1")
    record = run_night(folder, SUNDAY)
    assert record.status == "held"
    assert f"stillhere accept freshness --as-of {SUNDAY}" in record.message
    assert "held" in stillhere(folder, "status", status=1).err
    [(as_of, days, sentence)] = query(folder, LATEST).rows()
    assert (as_of, days) == (TONIGHT, 3)
    assert sentence.startswith("No enrolments or withdrawals from jade after 2024-04")

    stillhere(folder, "accept", "freshness", "--as-of", SUNDAY)
    assert run_night(folder, SUNDAY).status == "succeeded"
    assert query(folder, LATEST).rows() == [(SUNDAY, 0, sentence)]
    listed = query(folder, "FROM outreach_list WHERE as_of = ?", SUNDAY)
    assert set(listed["stale_data"]) == {sentence}
    assert "rest on old data from: jade" in stillhere(folder, "status").out


@pytest.mark.thorough
def test_when_nobody_can_be_scored_the_last_good_scores_stand(after_the_run):
    folder = after_the_run
    before = query(folder, "FROM student_scores ORDER BY ALL")
    add_settings(folder, '[matching]\nuser_field = "id"')
    with pytest.raises(StillhereError, match=r"source_unmatched.*user_field"):
        run_night(folder, TONIGHT)
    stillhere(folder, "accept", "source_unmatched", "--as-of", TONIGHT)
    record = run_night(folder, TONIGHT)
    assert record.status == "held"
    assert "No student could be scored" in record.message
    assert "user_field" in record.message
    assert query(folder, "FROM student_scores ORDER BY ALL").equals(before)


def test_when_every_fit_fails_the_last_good_scores_stand(after_the_run, monkeypatch):
    before, score = query(after_the_run, "FROM student_scores ORDER BY ALL"), engagement.score
    monkeypatch.setattr(engagement, "score", lambda *given: score(*given).clear())
    with pytest.raises(StillhereError, match="no course's model could be fitted"):
        run_night(after_the_run, TONIGHT)
    assert query(after_the_run, "FROM student_scores ORDER BY ALL").equals(before)
