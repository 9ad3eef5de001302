"""The registrar's dated extracts."""

import polars as pl

from stillhere.tasks.simulation.results import FAILURES, GRADE_POINTS, PASSES
from stillhere.tasks.simulation.university import LAST_DAY
from stillhere.tasks.simulation.world import World

# Days of the term on which results come out, and on which appeals have corrected them.
RESULTS_DAY, CORRECTIONS_DAY = 140, 147


def extract_days(world: World) -> dict[int, list[int]]:
    """Each day with an extract, and the first days of the terms that it covers."""
    in_term = range(0, LAST_DAY + 1, world.university.extract_every)
    days: dict[int, list[int]] = {}
    for start in world.courses["start"].unique().sort():
        for day in (*in_term, RESULTS_DAY, CORRECTIONS_DAY):
            days.setdefault(start + day, []).append(start)
    return days


def extract(world: World, day: int, starts: list[int]) -> pl.DataFrame:
    """The registrar's records of those terms, as they stand on the day."""
    start, grade = pl.col("start"), pl.col("grade")
    withdrawn = pl.col("recorded_on") <= day
    records = world.enrolments.filter(
        start.is_in(starts), pl.col("enrolled_on") <= day, pl.col("vanished_on") > day
    ).with_columns(
        grade=pl.when(withdrawn | (start + CORRECTIONS_DAY <= day))
        .then(grade)
        .when(start + RESULTS_DAY <= day)
        .then("first_grade"),
        withdrawn_on=pl.when(withdrawn & ~pl.col("undated")).then("withdrawn_on"),
    )
    # A move between campus and distance leaves the first record behind, as a withdrawal.
    abandoned = records.filter("changed_campus").with_columns(
        distance=~pl.col("distance"), grade=pl.lit("WD"), withdrawn_on="enrolled_on"
    )
    campus = pl.when("distance").then(pl.lit("D")).otherwise(pl.lit("C"))
    results = dict.fromkeys(PASSES, "Pass") | dict.fromkeys(FAILURES, "Fail")
    return (
        pl.concat([records, abandoned])
        .select(
            USER_ID="student_id",
            COURSE_CODE=pl.format("{} ({})", "course_id", campus),
            GRADE=grade,
            GPAVALUE=grade.replace_strict(GRADE_POINTS, default=None),
            GRADERESULT=grade.replace_strict(results, default=None),
            ENROLMENT_DATE=pl.col("enrolled_on").cast(pl.Date),
            WITHDRAWAL_DATE=pl.col("withdrawn_on").cast(pl.Date),
            AGE="age",
            GENDER="gender",
            ETHNICITY="ethnicity",
        )
        .sort("COURSE_CODE", "USER_ID")
    )
