"""One university, exported by four platforms."""

from dataclasses import replace

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from stillhere.tasks.simulation import AS_OF, TINY, simulate
from stillhere.tasks.simulation.platforms import simulate_on
from support.command import query
from support.nights import run_night

pytestmark = pytest.mark.slow

UNIVERSITY = replace(TINY, finished_terms=0)
SHARED_SCORES = {
    "canvas": pl.all(),
    # Only a platform's roll dates the withdrawals that the registrar does not.
    "plain": pl.exclude("p_withdraw_28d"),
    # Statements hold no deadlines or marks.
    "xapi": pl.col("status", "frequency", "recency", "duration", "clicks", "^p_alive.*$"),
}


def scored(folder, truth):
    """Score the students who have an account, since a plain table cannot say who has none."""
    known = truth.enrolments.filter(account="ordinary")["student_id"].to_list()
    for path in (folder / "exports" / "jade").iterdir():
        extract = pl.read_csv(path, infer_schema=False)
        extract.filter(pl.col("USER_ID").is_in(known)).write_csv(path)
    run_night(folder, AS_OF)
    return folder


def table(folder, name):
    return query(folder, f"SELECT COLUMNS(lambda c: c <> 'run_id') FROM {name} ORDER BY ALL")


@pytest.fixture(scope="module")
def moodle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("moodle")
    truth = simulate(folder, UNIVERSITY)
    # Moodle alone names this event by the submission, which makes it one more page visited.
    log = folder / "exports/moodle/mdl_logstore_standard_log.csv"
    log.write_text(log.read_text().replace("assessable_submitted", "assessable_uploaded"))
    return scored(folder, truth), truth


@pytest.mark.parametrize("platform", SHARED_SCORES)
def test_each_platform_gives_moodles_activity_and_scores(moodle, tmp_path, platform):
    expected, truth = moodle
    simulate_on(platform, tmp_path, UNIVERSITY, AS_OF)
    scored(tmp_path, truth)
    assert table(expected, "daily_activity").height > 1_000
    assert_frame_equal(table(tmp_path, "daily_activity"), table(expected, "daily_activity"))
    ours, theirs = (
        table(each, "student_scores").select(SHARED_SCORES[platform])
        for each in (tmp_path, expected)
    )
    assert_frame_equal(ours, theirs, abs_tol=1e-9)
