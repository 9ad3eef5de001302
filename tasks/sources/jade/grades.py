"""From a row's status, grade, result, mark and grade points to how the course ended."""

from collections.abc import Mapping

import polars as pl

from stillhere.tasks.findings import Finding

POINTS = {
    "A+": 9, "A": 8, "A-": 7, "B+": 6, "B": 5, "B-": 4,
    "C+": 3, "C": 2, "C-": 1, "D": 0, "E": -1, "X": -3,
}  # fmt: skip
# The words that a status may use. Its letters mean other things, such as F for full time.
_STATES = {
    "withdrawn": ["WD", "WITHDRAWN", "WITHDRAWAL", "WITHDREW", "DROPPED"],
    "refunded": ["WDFR", "REFUNDED", "CANCELLED"],
    "unknown": ["ENROLLED", "ACTIVE", "CURRENT", "REGISTERED", "COMPLETED", "INPROGRESS"],
    "pass": ["PASS", "PASSED"],
    "fail": ["FAIL", "FAILED"],
}
_GRADES = {
    "pass": ["P", "S", "R", "MERIT", "DISTINCTION", *(g for g in POINTS if POINTS[g] > 0)],
    "fail": ["F", *(g for g in POINTS if POINTS[g] <= 0)],
    "unknown": ["I", "INCOMPLETE", "PENDING", "UNKNOWN"],
}
STATES = {word: meaning for meaning, words in _STATES.items() for word in words}
MEANINGS = STATES | {word: meaning for meaning, words in _GRADES.items() for word in words}

# Only what looks like a code is quoted, and none if there are so many that they may be names.
_CODE = r"^[A-Z]{1,3}[0-9]?[+*-]?$"
_MOST_CODES = 12


def code(text: pl.Expr) -> pl.Expr:
    """A grade without what varies in typing it."""
    return text.str.to_uppercase().str.replace_all(r"[\s_]", "").str.replace_all("[−–—‐]", "-")


def number(text: pl.Expr) -> pl.Expr:
    digits = code(text).str.extract(r"^([+-]?[0-9]*[.,]?[0-9]+)%?$")
    return digits.str.replace(",", ".").cast(pl.Float64)


def outcomes(
    rows: pl.DataFrame, grades: Mapping[str, str], pass_mark: float | None, pass_gpa: float
) -> pl.DataFrame:
    """Add state and passed, and make numbers of gpa and mark.

    Three more columns are for `findings`: unknown, unjudged and disputed.
    """
    own = dict(
        pl.DataFrame(list(grades.items()), {"a": pl.String, "b": pl.String}, orient="row")
        .select(code(pl.all()))
        .rows()
    )
    mapped = {grade: MEANINGS[word] for grade, word in own.items()}
    status = _look_up("status", STATES | mapped)
    columns = ["result", "grade", "mark", "gpa"]
    result, grade, *others = (_look_up(name, MEANINGS | mapped) for name in columns)
    said = [result, grade, *others, status]
    unknown = pl.coalesce(
        pl.when(meaning.is_null() & number(pl.col(name)).is_null()).then(name)
        for name, meaning in zip(columns, said, strict=False)
    )
    mark = pl.coalesce(number(pl.col(name)) for name in ("mark", "grade", "result"))
    gpa = number(pl.col("gpa"))

    # A word outranks a number, and a number beside an incomplete or unknown grade is no result.
    by_word = pl.coalesce(_passes(meaning) for meaning in said)
    open_to_numbers = by_word.is_null() & unknown.is_null() & pl.coalesce(grade, *others).is_null()
    by_number = pl.coalesce(
        _real(pl.when(open_to_numbers).then(mark)) >= pl.lit(pass_mark, pl.Float64),
        _real(pl.when(open_to_numbers).then(gpa)) >= pass_gpa,
    )
    passed = pl.coalesce(by_word, by_number)
    state = (
        pl.when(_any(said, "refunded"))
        .then(pl.lit("refunded"))
        .when(_any(said, "withdrawn"))
        .then(pl.lit("withdrawn"))
        # Someone who passed came back after the date on their row.
        .when(pl.col("withdrawn_on").is_not_null() & passed.ne_missing(True))
        .then(pl.lit("withdrawn"))
        .otherwise(pl.lit("enrolled"))
    )
    points = code(pl.col("grade")).replace(own).replace_strict(POINTS, default=None)
    stayed = state == "enrolled"
    has_result = stayed & passed.is_not_null()
    undecided = stayed & passed.is_null()
    return rows.with_columns(
        state=state,
        passed=pl.when(stayed).then(passed),
        withdrawn_on=pl.when(~stayed).then("withdrawn_on"),
        result_on=pl.when(has_result).then("result_on"),
        gpa=pl.when(has_result).then(pl.coalesce(gpa, points)),
        mark=pl.when(has_result).then(mark),
        unknown=pl.when(undecided).then(
            pl.coalesce(unknown, pl.when(status.is_null()).then("status"))
        ),
        unjudged=undecided & open_to_numbers & (mark != 0),
        disputed=stayed & (_passes(result) != _passes(grade)),
    )


def findings(rows: pl.DataFrame, file: str) -> list[Finding]:
    """What was odd about the grades in the rows that `outcomes` returned."""
    unknown = rows.drop_nulls("unknown")
    values = unknown["unknown"].unique().sort()
    codes = (
        values.filter(values.str.contains(_CODE)).to_list() if len(values) <= _MOST_CODES else []
    )
    quoted = f" ({', '.join(codes)})" if codes else ""
    odd = {
        "unknown_grades": (
            unknown,
            f"a grade or status that is not known{quoted}, and so no outcome. Map it in the "
            f'source\'s settings, as in grades = {{ "{[*codes, "ABS"][0]}" = "fail" }}',
        ),
        "marks_without_pass_mark": (
            rows.filter("unjudged"),
            "a mark and no outcome. Set the source's pass_mark",
        ),
        "grade_against_result": (
            rows.filter("disputed"),
            "a grade and a result that disagree. The result stands",
        ),
    }
    return [
        Finding(
            check,
            "warning",
            f"{file}: {len(found):,} of its rows, from row {found['row'][0]}, have {fault}.",
            rows=len(found),
        )
        for check, (found, fault) in odd.items()
        if len(found)
    ]


def _look_up(column: str, meanings: Mapping[str, str]) -> pl.Expr:
    return code(pl.col(column)).replace_strict(meanings, default=None)


def _passes(meaning: pl.Expr) -> pl.Expr:
    return meaning.replace_strict({"pass": True, "fail": False}, default=None)


def _any(meanings: list[pl.Expr], wanted: str) -> pl.Expr:
    return pl.any_horizontal(meaning.eq_missing(wanted) for meaning in meanings)


def _real(value: pl.Expr) -> pl.Expr:
    """A class with nothing but zeros has not been marked yet."""
    return pl.when((value != 0).any().over("extract_date", "course_id")).then(value)
