"""What a project says of each student on a date, and how that differs from what its twin says."""

import polars as pl
from polars.testing import assert_series_equal

from stillhere.tasks.features.cohort import cohort, outcomes
from stillhere.tasks.features.measures import measure
from stillhere.tasks.features.snapshots import running
from stillhere.tasks.simulation.incidents.courses import CourseReset, CourseRestored, SiteRebuilt
from support.command import query
from support.project import opened

KEY = ["course_id", "student_id"]
# These name things, and rightly change when a course is recoded or its activities are made again.
NAMES = ["module", "next_assessment_id", "missed_piece"]
# Different pages are counted by their ids modulo 64, so new ids can move a day's count a little.
PAGE_COUNTS = ("objects_slow", "most_objects")
NEW_PAGE_IDS = (CourseReset, CourseRestored, SiteRebuilt)
# These depend on nothing but the student's own doings in the course.
OWN = {
    *("status", "frequency", "recency", "duration", "clicks", "last_active_date"),
    *("state", "withdrawn_on", "failed", "gpa", "work_due", "work_missed", "work_late"),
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
        students.join(measures.drop(NAMES), [*KEY, "as_of"], "left")
        .join(results, KEY, "full", coalesce=True, suffix="_in_outcome")
        .join(courses.select("course_id", "start_date", "end_date", "logs_complete"), "course_id")
    )


def scores(folder, day):
    return query(folder, "SELECT * EXCLUDE run_id FROM student_scores WHERE as_of = ?", day)


def assert_same(found, twins, day, incidents, held, *, are_scores=False):
    """Every row is the twin's, but for held courses and what an incident really changed.

    Where one did, classmates' standings and the fits move too, so only OWN columns must agree.
    The same goes for scores once any name is new, since names seed the models.
    """
    old_names = {new: old for each in incidents for new, old in each.old_names().items()}
    affected = pl.any_horizontal(pl.lit(False), *(each.affected(day) for each in incidents))
    is_held = pl.col("course_id").is_in([old_names.get(code, code) for code in held])
    has_new_pages = any(isinstance(each, NEW_PAGE_IDS) for each in incidents)
    columns = [name for name in twins.columns if not (has_new_pages and name in PAGE_COUNTS)]
    if held or twins.filter(affected).height or (are_scores and (old_names or has_new_pages)):
        columns = [name for name in columns if name in {*KEY, *OWN}]
    found, twins = (
        rows.with_columns(pl.col(KEY).replace(old_names))
        .remove(affected | is_held)
        .select(columns)
        .sort(KEY)
        for rows in (found, twins)
    )
    assert found.select(KEY).equals(twins.select(KEY)), f"{day}: {_unshared(found, twins, KEY)}"
    for name in sorted(set(columns) - set(KEY)):
        try:
            assert_series_equal(found[name], twins[name], rel_tol=1e-6)
        except AssertionError:
            raise AssertionError(
                f"{day}: {name}: {_unshared(found, twins, [*KEY, name])}"
            ) from None


def _unshared(found, twins, columns):
    ours, theirs = (rows.select(columns).rows() for rows in (found, twins))
    extra, missing = (
        [row for row in a if row not in b] for a, b in [(ours, theirs), (theirs, ours)]
    )
    return f"found {extra[:5]} in place of {missing[:5]}"
