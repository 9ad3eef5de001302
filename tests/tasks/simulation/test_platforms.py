"""One university, exported by four platforms: the same scores, and no leak from any."""

from dataclasses import replace
from functools import partial

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from stillhere.tasks.simulation import AS_OF, TINY, simulate
from stillhere.tasks.simulation.platforms import simulate_on
from support.command import differing, query, results
from support.nights import run_night, without_report
from support.personal import assert_nothing_personal, run_and_keep_printed
from support.university import LATER

pytestmark = pytest.mark.thorough

UNIVERSITY = replace(TINY, finished_terms=0)
SHARED_SCORES = {
    "canvas": pl.all(),
    # Only a platform's roll dates the withdrawals that the registrar does not, and so takes those
    # students out of the past weeks from which p_miss_next learns.
    "plain": pl.exclude("p_withdraw_28d", "p_miss_next"),
    # Statements hold no deadlines or marks.
    "xapi": pl.col("status", "frequency", "recency", "duration", "clicks", "^p_alive.*$"),
}


RUN = partial(run_night, runner=without_report)
FILLED = {"canvas": ["p_fail", "work_due"], "plain": ["work_due"], "xapi": ["p_fail"]}


def scored(folder, truth, run=RUN):
    """Score the students who have an account, since a plain table cannot say who has none."""
    known = truth.enrolments.filter(account="ordinary")["student_id"].to_list()
    for path in (folder / "exports" / "jade").iterdir():
        extract = pl.read_csv(path, infer_schema=False)
        extract.filter(pl.col("USER_ID").is_in(known)).write_csv(path)
    run(folder, AS_OF)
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


@pytest.fixture(scope="module", params=SHARED_SCORES)
def platform(request):
    return request.param


@pytest.fixture(scope="module")
def then(platform, moodle, tmp_path_factory):
    folder = tmp_path_factory.mktemp(platform)
    simulate_on(platform, folder, UNIVERSITY, AS_OF)
    return scored(folder, moodle[1])


def test_each_platform_gives_moodles_activity_and_scores(moodle, platform, then):
    expected = moodle[0]
    assert table(expected, "daily_activity").height > 1_000
    assert_frame_equal(table(then, "daily_activity"), table(expected, "daily_activity"))
    ours, theirs = (
        table(each, "student_scores").select(SHARED_SCORES[platform]) for each in (then, expected)
    )
    assert_frame_equal(ours, theirs, abs_tol=1e-9)


def test_later_exports_change_no_row_and_nothing_personal_is_written(
    moodle, platform, then, tmp_path, prefect_dir
):
    simulate_on(platform, tmp_path, UNIVERSITY, AS_OF + LATER)
    later = scored(tmp_path, moodle[1], run_and_keep_printed)
    students = table(then, "student_scores").filter(status="scored")
    assert students.drop_nulls(["p_alive", *FILLED[platform]]).height == students.height > 20
    assert differing(results(then), results(later)) == []
    assert table(then, "outreach_list").equals(table(later, "outreach_list"))
    assert_nothing_personal(later, prefect_dir)
