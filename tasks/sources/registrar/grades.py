"""From a row's status, grade, result, mark and grade points to how the course ended."""

import re
from collections.abc import Mapping

import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.sources.registrar import marks

POINTS = {
    "A+": 9, "A": 8, "A-": 7, "B+": 6, "B": 5, "B-": 4,
    "C+": 3, "C": 2, "C-": 1, "D": 0, "E": -1, "X": -3,
}  # fmt: skip
# The words that a status may use. Its letters mean other things, such as F for full time.
_STATES = {
    "withdrawn": ["WD", "WITHDRAWN", "WITHDRAWAL", "WITHDREW", "DROPPED"],
    "refunded": ["WDFR", "REFUNDED", "CANCELLED"],
    "unknown": ["ENROLLED", "ACTIVE", "CURRENT", "REGISTERED", "INPROGRESS"],
    "over": ["COMPLETED", "COMPLETE"],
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
# What every registrar means alike: all but Jade's letters.
WORDS = {word: MEANINGS[word] for word in MEANINGS if len(word) > 2 and word != "WDFR"}

# The columns that can tell a result, from the one with most say.
_GRADED = ["result", "grade", "mark", "gpa"]
# Only what looks like a code is quoted, and none if there are so many that they may be names.
_CODE = r"^[A-Z]{1,3}[0-9]?[+*-]?$"
_MOST_CODES = 12
# The letters that other universities use for other things. X is for dishonesty, whatever the mark.
_SCALE = [letter for letter in POINTS if letter != "X"]
# What an unknown code most likely means, for the hint. Any other is taken for a fail.
_LIKELY = {
    "withdrawn": r"W.*|DR[PO]?|DEM",
    "pass": r"HD|D[NI]|DIS|CRE?|P[ASC]|PAS|[CR]P|SAT|H[123]A?",
    "unknown": r"I[PNC]C?|AUD?|DEF|N[RG]|TB[AC]",
}


def code(text: pl.Expr) -> pl.Expr:
    """A grade without what varies in typing it."""
    return text.str.to_uppercase().str.replace_all(r"[\s_]|\.$", "").str.replace_all("[−–—‐]", "-")


def number(text: pl.Expr) -> pl.Expr:
    digits = code(text).str.extract(r"^([+-]?[0-9]*[.,]?[0-9]+(E[+-]?[0-9]{1,2})?)%?$")
    return digits.str.replace(",", ".").cast(pl.Float64)


def outcomes(
    rows: pl.DataFrame,
    usual: Mapping[str, str],
    grades: Mapping[str, str],
    pass_mark: float | None,
    pass_gpa: float | None,
    *,
    is_stored: bool = False,
) -> pl.DataFrame:
    """Add state and passed, and make numbers of gpa and mark.

    `usual` is MEANINGS or WORDS, and `grades` is the site's own. Stored rows are not refused,
    since nobody can correct them.
    Of its other columns, `findings` uses unknown, unjudged, disputed, contradicted and overruled.
    """
    own = dict(
        pl.DataFrame(list(grades.items()), {"a": pl.String, "b": pl.String}, orient="row")
        .select(code(pl.all()))
        .rows()
    )
    mapped = {grade: MEANINGS[word] for grade, word in own.items()}
    points = {grade: POINTS.get(like) for grade, like in ({w: w for w in usual} | own).items()}
    # There are few distinct texts, so each is read once.
    texts = pl.concat(rows.select(*_GRADED, "status").get_columns()).drop_nulls().unique()
    word = code(pl.first())
    read = texts.to_frame().select(
        meaning=word.replace_strict({**usual, **mapped}, default=None),
        state=word.replace_strict(
            {w: usual[w] for w in STATES if w in usual} | mapped, default=None
        ),
        number=number(pl.first()),
        points=word.replace_strict(points, default=None, return_dtype=pl.Int64),
        letter=pl.when(
            word.is_in([each for each in _SCALE if each in usual and each not in own])
        ).then(word),
    )

    def look_up(columns: pl.Expr, what: str) -> pl.Expr:
        return columns.replace_strict(
            texts, read[what], default=None, return_dtype=read[what].dtype
        )

    meanings = rows.select(look_up(pl.col(_GRADED), "meaning"), look_up(pl.col("status"), "state"))
    numbers = rows.select(look_up(pl.col(_GRADED), "number"))
    unknown = pl.coalesce(
        pl.when(meanings[name].is_null() & numbers[name].is_null()).then(name) for name in _GRADED
    )
    result, grade, mark, gpa, status = (pl.col(name) for name in [*_GRADED, "status"])
    incomplete = _any_is("unknown", grade, mark, gpa)
    said = meanings.select(
        by_word=pl.when(~incomplete).then(pl.coalesce(_passes(pl.all()))),
        pending=incomplete | _any_is("unknown", result),
        refunded=_any_is("refunded", pl.all()),
        withdrawn=_any_is("withdrawn", pl.all()),
        # A status that never says withdrawn is the programme's, not this course's.
        current=_any_is("unknown", status) & _any_is("withdrawn", status).any(),
        disputed=_passes(result) != _passes(grade),
    )
    rows = rows.hstack(said).with_columns(
        unknown=unknown,
        mark=numbers.select(pl.coalesce(mark, grade, result)).to_series(),
        gpa=numbers["gpa"],
        typed_mark=pl.coalesce(mark, grade),
        points=look_up(grade, "points"),
        letter=pl.when(meanings.select(_passes(result).is_null()).to_series()).then(
            look_up(grade, "letter")
        ),
        odd_status=pl.when(meanings["status"].is_null()).then("status"),
    )
    concluded = _conclude(rows, pass_mark, pass_gpa)
    if not is_stored:
        marks.refuse_converted(rows, pass_mark)
        marks.refuse_another_scale(concluded)
    return concluded


def _conclude(rows: pl.DataFrame, pass_mark: float | None, pass_gpa: float | None) -> pl.DataFrame:
    # A word outranks a number, and a number beside an incomplete or unknown grade is no result.
    by_number = pl.col("by_word").is_null() & pl.col("unknown").is_null() & ~pl.col("pending")
    rows = rows.with_columns(
        passed=pl.coalesce(
            "by_word",
            _once_marked(pl.when(by_number).then("mark")) >= pl.lit(pass_mark, pl.Float64),
            _once_marked(pl.when(by_number).then("gpa")) >= pl.lit(pass_gpa, pl.Float64),
        )
    )
    passed = pl.col("passed")
    passed_first = (passed & (pl.col("result_on") <= pl.col("withdrawn_on"))).fill_null(False)
    is_dated = pl.col("withdrawn_on").is_not_null() & ~passed_first
    left = pl.col("withdrawn") | (is_dated & ~pl.col("current"))
    # A row with only a date keeps its result, from which the core tells whether they came back.
    stayed = ~pl.col("withdrawn") & ~pl.col("refunded")
    has_result = stayed & passed.is_not_null()
    return rows.with_columns(
        state=pl.when("refunded")
        .then(pl.lit("refunded"))
        .when(left)
        .then(pl.lit("withdrawn"))
        .otherwise(pl.lit("enrolled")),
        passed=pl.when(stayed).then(passed),
        withdrawn_on=pl.when(is_dated | ~stayed).then("withdrawn_on"),
        marked_withdrawn=pl.when(is_dated).then(~stayed),
        result_on=pl.when(has_result).then("result_on"),
        gpa=pl.when(has_result).then(pl.coalesce("gpa", "points")),
        mark=pl.when(has_result).then("mark"),
        unknown=pl.when(stayed).then(pl.coalesce("unknown", "odd_status")),
        unjudged=stayed & ~left & passed.is_null() & by_number & (pl.col("mark") != 0),
        disputed=stayed & pl.col("disputed"),
        contradicted=pl.when(stayed).then(marks.contradicts(pl.col("by_word"), pass_mark)),
        overruled=pl.col("withdrawn") & passed,
    )


def findings(rows: pl.DataFrame, file: str) -> dict[str, Finding]:
    """What was odd about the grades in the rows that `outcomes` returned, by fault."""
    unknown = rows.drop_nulls("unknown")
    values = unknown["unknown"].unique().sort()
    codes = (
        values.filter(values.str.contains(_CODE)).to_list() if len(values) <= _MOST_CODES else []
    )
    quoted = f" ({', '.join(codes)})" if codes else ""
    example = ", ".join(f'"{each}" = "{_likely(each)}"' for each in codes[:3] or ["ABS"])
    odd = {
        "unknown_grades": (
            unknown,
            f"an unknown grade or status{quoted}",
            f"It gives no outcome until it is mapped, as in grades = {{ {example} }}.",
        ),
        "marks_without_pass_mark": (
            rows.filter("unjudged"),
            "a mark and no outcome",
            "Set the source's pass_mark.",
        ),
        "grade_against_result": (
            rows.filter("disputed"),
            "a grade and a result that disagree",
            "The result stands.",
        ),
        "grade_against_mark": (
            rows.filter("contradicted"),
            "a grade or result that its own mark contradicts",
            "The mark is overruled; if the mark is right, correct the file.",
        ),
        "pass_after_withdrawal": (
            rows.filter("overruled"),
            "both a withdrawal and a pass",
            "The withdrawal stands; if the student came back, correct the grade or status.",
        ),
    }
    return {
        fault: Finding(
            check,
            "warning",
            f"{file} has {fault} in {len(found):,} of its rows, first at row "
            f"{found['row'][0]}. {advice}",
            rows=len(found),
        )
        for check, (found, fault, advice) in odd.items()
        if len(found)
    }


def _likely(grade: str) -> str:
    return next(
        (meaning for meaning, codes in _LIKELY.items() if re.fullmatch(codes, grade)), "fail"
    )


def _passes(meaning: pl.Expr) -> pl.Expr:
    return pl.when(meaning.is_in(["pass", "fail"])).then(meaning == "pass")


def _any_is(wanted: str, *meanings: pl.Expr) -> pl.Expr:
    return pl.any_horizontal(meaning.eq_missing(wanted) for meaning in meanings)


def _once_marked(value: pl.Expr) -> pl.Expr:
    """A class with nothing but zeros has not been marked yet."""
    return pl.when((value != 0).any().over("extract_date", "course_id")).then(value)
