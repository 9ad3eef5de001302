import pytest

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.delivery.publish import publish
from support.published import add_night, in_duckdb, in_warehouse, project

ONE_ROW = "WHERE run_id = 'run-1' AND course_id = 'MATH101' AND student_id = 's1'"
CHANGE = "UPDATE published.student_scores SET {} " + ONE_ROW
FAULTS = [
    (CHANGE.format("student_id = 's2'"), r"key of student_scores \(as_of, course_id, stu"),
    (CHANGE.format("p_fail = 1.01"), "student_scores.p_fail on 2022-03-31 is above 1"),
    (CHANGE.format("p_alive = -0.01"), "student_scores.p_alive on 2022-03-31 is below 0"),
    (CHANGE.format("p_withdraw_28d = 'nan'"), "p_withdraw_28d on .* not a number"),
    ("INSERT INTO published.courses FROM published.courses", "key of courses"),
]


def test_invalid_results_reach_no_reader_until_they_are_redone(tmp_path):
    ctx = project(tmp_path)
    add_night(ctx.db, 0)
    publish(ctx.db, ctx.settings)
    good = in_duckdb(tmp_path)
    for fault, complaint in FAULTS:
        add_night(ctx.db, 1)
        ctx.db.connection.execute(fault)
        with pytest.raises(DataError, match=complaint):
            publish(ctx.db, ctx.settings)
        assert in_duckdb(tmp_path) == good

    ctx.db.connection.execute("DELETE FROM published.courses")
    add_night(ctx.db, 1)
    publish(ctx.db, ctx.settings)
    assert in_duckdb(tmp_path) == in_warehouse(ctx.db) != good
