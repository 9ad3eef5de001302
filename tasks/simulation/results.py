"""Each student's final grade, and what the registrar gets wrong about it."""

import numpy as np
import polars as pl
from scipy.special import expit

from stillhere.tasks.simulation.chance import some
from stillhere.tasks.simulation.clock import NEVER
from stillhere.tasks.simulation.coursework import DUE_DAYS
from stillhere.tasks.simulation.roster import NOT_ON_MOODLE

GRADE_POINTS = {"X": -3, "E": -1, "D": 0} | {
    grade: points
    for points, grade in enumerate(("C-", "C", "C+", "B-", "B", "B+", "A-", "A", "A+"), start=1)
}
PASSES = (*(grade for grade, points in GRADE_POINTS.items() if points > 0), "P", "S", "R")
FAILURES = ("D", "E", "X", "F")
# Each now and then takes the place of a usual grade. No pipeline knows AEG without a mapping.
RARE_GRADES = {"S": "P", "R": "D", "X": "E", "I": "C+", "AEG": "B"}

_LETTERS = np.array(list(GRADE_POINTS)[1:], dtype=object)
_LOWEST_MARKS = np.array([40, *range(50, 95, 5)]) / 100  # Of D, C- and so on up to A+.


def draw_results(
    rng: np.random.Generator, enrolments: pl.DataFrame, work: pl.DataFrame
) -> pl.DataFrame:
    """Add `grade`, `first_grade` (as first published), `outcome`, and the registrar's slips."""
    count = enrolments.height
    effort, ability, difficulty, start, left, withdrawn = (
        enrolments[name].to_numpy()
        for name in ("effort", "ability", "difficulty", "start", "left_on", "withdrawn_on")
    )
    handed_in = work.drop_nulls("submitted_at")
    pieces = len(DUE_DAYS) - np.searchsorted(DUE_DAYS, enrolments["opens"])
    coursework = np.bincount(handed_in["enrolment"], handed_in["score"], count) / pieces
    # The exam turns on much that no log shows, which keeps the outcome hard to predict.
    exam = expit(0.8 + 0.4 * ability + 0.25 * effort - difficulty + 0.85 * rng.normal(size=count))
    on_paper = enrolments.select(pl.col("user").is_null() | pl.col("course").is_null())
    coursework = np.where(on_paper.to_series(), exam, coursework)
    stayed, withdraws = left == NEVER, withdrawn != NEVER
    mark = 0.35 * coursework + 0.65 * exam * stayed

    grade = _LETTERS[np.searchsorted(_LOWEST_MARKS, mark, side="right")]
    ungraded = (enrolments["module"] == NOT_ON_MOODLE).to_numpy()
    grade[ungraded] = np.where(mark[ungraded] >= 0.5, "P", "F")
    # The rare grades go in the first term, where an export is sure to show them.
    first_term = start == start.min()
    for rare, usual in RARE_GRADES.items():
        grade[some(rng, (grade == usual) & ~withdraws & first_term, 0.002)] = rare
    refunded = enrolments["refunded"].to_numpy()
    grade[withdraws] = np.where(refunded[withdraws], "WDFR", "WD")

    first_grade = grade.copy()
    first_grade[some(rng, grade == "C-", 0.05)] = "D"
    first_grade[some(rng, grade == "C", 0.05)] = "I"
    undated = some(rng, grade == "WD", 0.15)
    backdated = some(rng, (grade == "WD") & ~undated, 0.1)
    vanishes = some(rng, ~stayed & ~withdraws & (left < start + 28), 0.05)
    return enrolments.with_columns(
        grade=pl.Series(grade.tolist()),
        first_grade=pl.Series(first_grade.tolist()),
        undated=undated,
        recorded_on=withdrawn + 10 * backdated,
        vanished_on=np.where(vanishes, start + 30, NEVER),
        distance=rng.random(count) < 0.1,
        changed_campus=some(rng, stayed, 0.01),
    ).with_columns(
        outcome=pl.when(pl.col("vanished_on") != NEVER)
        .then(pl.lit("vanished"))
        .otherwise(
            pl.col("grade").replace_strict(
                dict.fromkeys(PASSES, "passed")
                | dict.fromkeys(FAILURES, "failed")
                | {"WD": "withdrawn", "WDFR": "refunded"},
                default="unknown",
            )
        )
    )
