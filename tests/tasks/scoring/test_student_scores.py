import shutil
from datetime import date

import polars as pl
import pytest

from stillhere.tasks.features.cohort import cohort
from stillhere.tasks.features.snapshots import running
from stillhere.tasks.scoring import scores
from support.command import query
from support.nights import run_night, without_report
from support.oulad import AS_OF


def test_equal_scores_are_ranked_by_a_draw_that_ignores_the_order_of_rows(small):
    snapshots = running(small.db, AS_OF)
    students = cohort(small.db, snapshots)
    first = pl.col("student_id") == pl.max("student_id").over("course_id")
    risks = students.with_columns(p_alive=1.0, risk_score=0.5 + 0.1 * first.cast(int))
    rows = scores.write(small, snapshots, students, risks)
    assert rows.equals(scores.write(small, snapshots, students.reverse(), risks))
    for one in rows.partition_by("course_id"):
        assert one["risk_rank"].to_list() == list(range(1, len(one) + 1))
        assert one["student_id"][0] == one["student_id"].max()
        assert abs(one.select(pl.corr("risk_rank", pl.col("student_id").rank())).item()) < 0.3


@pytest.mark.thorough
def test_nobody_with_a_final_result_is_ranked_or_listed(shared, tmp_path):
    folder = shutil.copytree(shared / "cases" / "already-passed", tmp_path / "case")
    run_night(folder, date(2024, 9, 29), without_report)
    graded = pl.read_csv(folder / "registrar.csv").drop_nulls("Grade")
    graded = set(graded.select("Course", "Student ID").rows())
    rows = query(
        folder, "SELECT course_id, student_id, status, risk_rank, p_fail FROM student_scores"
    )
    finished = [row[2:] for row in rows.rows() if row[:2] in graded]
    assert set(finished) == {("has_result", None, None)}
    assert len(finished) == len(rows.filter(status="has_result")) < len(rows)
    for table in ("outreach_list", "enrolment_checks"):
        assert graded.isdisjoint(query(folder, f"SELECT course_id, student_id FROM {table}").rows())
