"""What a project says of each student on a date, and how that differs from what its twin says."""

import polars as pl
from polars.testing import assert_frame_equal

from stillhere.tasks.features.cohort import cohort, outcomes
from stillhere.tasks.features.measures import measure
from stillhere.tasks.features.snapshots import running
from support.command import query
from support.project import opened

KEY = ["course_id", "student_id"]
# These depend on nothing but the student's own doings in the course.
OWN = {
    *("status", "frequency", "recency", "duration", "clicks", "last_active_date"),
    *("state", "withdrawn_on", "failed", "gpa", "work_handed_in", "work_late"),
}


def inputs(folder, day):
    """All that the models score and learn from: running courses today, others on their last day."""
    with opened(folder) as ctx:
        courses = ctx.db.connection.table("courses").pl()
        finished = courses.filter(pl.col("end_date") < day).select("course_id", as_of="end_date")
        snapshots = pl.concat([finished, running(ctx.db, day).select(finished.columns)])
        students = cohort(ctx.db, snapshots)
        measures = measure(ctx.db, students.filter(status="scored"), snapshots)
        results = outcomes(ctx.db, snapshots["course_id"], day)
    return (
        students.join(measures, [*KEY, "as_of"], "left")
        .join(results, KEY, "full", coalesce=True, suffix="_in_outcome")
        .join(courses.select("course_id", "start_date", "end_date", "logs_complete"), "course_id")
    )


def scores(folder, day):
    return query(folder, "SELECT * EXCLUDE run_id FROM student_scores WHERE as_of = ?", day)


def assert_same(found, twins, day, incidents, held, *, seeded_by_names=False):
    """Every row is the twin's, but for held courses and what an incident really changed.

    Where one did, classmates' standings and the fits move too, so only OWN columns must agree.
    """
    old_names = {new: old for each in incidents for new, old in each.old_names().items()}
    affected = pl.any_horizontal(pl.lit(False), *(each.affected(day) for each in incidents))
    is_held = pl.col("course_id").is_in([old_names.get(code, code) for code in held])
    columns = twins.columns
    if held or twins.filter(affected).height or (old_names and seeded_by_names):
        columns = [name for name in columns if name in {*KEY, *OWN}]
    found, twins = (
        rows.with_columns(pl.col(KEY).replace(old_names))
        .remove(affected | is_held)
        .select(columns)
        .sort(KEY)
        for rows in (found, twins)
    )
    found_keys, twins_keys = (set(rows.select(KEY).rows()) for rows in (found, twins))
    assert not twins_keys - found_keys, f"{day}: lost {sorted(twins_keys - found_keys)}"
    assert not found_keys - twins_keys, f"{day}: gained {sorted(found_keys - twins_keys)}"
    try:
        assert_frame_equal(found, twins, rel_tol=1e-6)
    except AssertionError:
        raise AssertionError(f"{day}: (found, twin's) {_differences(found, twins)}") from None


def _differences(found, twins):
    return {
        name: [(*a[:2], a[2], b) for a, b in pairs if a[2] != b][:3]
        for name in found.columns
        if not found[name].equals(twins[name])
        for pairs in [
            zip(found.select(*KEY, value=name).rows(), twins[name].to_list(), strict=False)
        ]
    }
