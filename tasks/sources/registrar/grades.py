"""From a row's status, grade, result, mark and grade points to how the course ended."""

import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.sources.registrar import marks
from stillhere.tasks.sources.registrar.codes import Meanings, code, number

# The columns that can tell a result, from the one with most say.
_GRADED = ["result", "grade", "mark", "gpa"]
_LEAVING = ["withdrawn", "dropped", "refunded"]


def outcomes(rows: pl.DataFrame, meanings: Meanings, *, is_stored: bool = False) -> pl.DataFrame:
    """Add state and passed, make numbers of gpa and mark, and keep only a grade that is known.

    Stored rows are not refused, since nobody can correct them. The other new columns are for
    `findings` and for `doubts`.
    """
    # There are few distinct texts, so each is read once.
    texts = pl.concat(rows.select(*_GRADED, "status").get_columns()).drop_nulls().unique()
    word, is_number = code(pl.first()), number(pl.first()).is_not_null()
    read = texts.to_frame().select(
        code=word,
        meaning=word.replace_strict(meanings.grades, default=None),
        state=word.replace_strict(meanings.statuses, default=None),
        number=number(pl.first()),
        points=word.replace_strict(meanings.points, default=None, return_dtype=pl.Float64),
        letter=pl.when(word.is_in(meanings.assumed_letters)).then(word),
        storable=pl.when(word.is_in(meanings.storable)).then(word),
        numeral=pl.when(is_number).then(word),
        is_own=word.is_in(list(meanings.own_grades)),
    )

    def look_up(columns: pl.Expr, what: str) -> pl.Expr:
        return columns.replace_strict(
            texts, read[what], default=None, return_dtype=read[what].dtype
        )

    result, grade, mark, gpa, status = (pl.col(name) for name in [*_GRADED, "status"])
    numbers = rows.select(look_up(pl.col(_GRADED), "number"))
    meant = rows.select(look_up(pl.col(_GRADED), "meaning"), look_up(status, "state")).with_columns(
        # Beside a grade, a mark of 5 is not the grade 5.
        pl.when(numbers[name].is_null() | rows["grade"].is_null()).then(name)
        for name in ("mark", "gpa")
    )
    # What the settings say of a grade outranks the result, so that a site can count D as a pass.
    is_own = rows.select(look_up(grade, "is_own")).to_series().fill_null(value=False)
    is_overruled = is_own & _passes(grade).is_not_null() & _passes(result).is_not_null()
    meant = meant.with_columns(result=pl.when(is_overruled).then(grade).otherwise(result))
    graded = pl.col(_GRADED)
    incomplete = _any_is("unknown", grade, mark, gpa)
    said = meant.select(
        by_word=pl.when(~incomplete).then(pl.coalesce(_passes(pl.all()))),
        pending=incomplete | _any_is("unknown", result),
        # A late drop is one with the grade W.
        stated=pl.coalesce(
            pl.when(_any_is(state, columns)).then(pl.lit(state))
            for state, columns in [
                ("refunded", pl.all()),
                ("dropped", graded),
                ("withdrawn", pl.all()),
                ("dropped", status),
                ("waitlisted", status),
            ]
        ),
        grade_left=grade.is_in(_LEAVING),
        status_left=status.is_in(_LEAVING),
        # A status that never says withdrawn cannot say that a student came back.
        current=_any_is("enrolled", status) & _any_is("withdrawn", status).any(),
        disputed=_passes(result) != _passes(grade),
    )
    coded = ["grade"] if meanings.has_numbered_grades else []
    rows = rows.hstack(said).with_columns(
        unknown_grade=pl.coalesce(
            pl.when(meant[name].is_null(), numbers[name].is_null() | (name in coded)).then(name)
            for name in _GRADED
        ),
        status_code=look_up(status, "code"),
        withdrawn_on=pl.coalesce("withdrawn_on", pl.when("status_left").then("status_on")),
        grade=pl.coalesce(
            look_up(grade, "storable"), look_up(grade, "numeral"), look_up(mark, "storable")
        ),
        mark=numbers.select(pl.coalesce(mark, grade, result)).to_series(),
        has_own_mark=numbers["mark"].is_not_null() | (numbers["grade"].is_not_null() & ~is_own),
        gpa=numbers["gpa"],
        typed_mark=pl.coalesce(mark, grade),
        points=look_up(grade, "points"),
        letter=pl.when(meant.select(_passes(result).is_null()).to_series()).then(
            look_up(grade, "letter")
        ),
    )
    concluded = _conclude(rows, meanings)
    if not is_stored:
        marks.refuse_converted(rows, meanings.pass_mark)
        marks.refuse_another_scale(concluded)
    return concluded


def _conclude(rows: pl.DataFrame, meanings: Meanings) -> pl.DataFrame:
    # A word outranks a number, and a number beside an incomplete or unknown grade is no result.
    by_number = pl.col("by_word").is_null() & pl.col("unknown_grade").is_null() & ~pl.col("pending")
    rows = rows.with_columns(
        by_mark=meanings.passes(_once_marked(pl.when(by_number).then("mark")))
    ).with_columns(
        passed=pl.coalesce(
            "by_word",
            "by_mark",
            _once_marked(pl.when(by_number).then("gpa")) >= pl.lit(meanings.pass_gpa, pl.Float64),
        )
    )
    passed = pl.col("passed")
    passed_first = (passed & (pl.col("result_on") <= pl.col("withdrawn_on"))).fill_null(False)
    is_dated = pl.col("withdrawn_on").is_not_null() & ~passed_first
    left = is_dated & ~pl.col("current")
    # A row with only a date keeps its result, from which the core tells whether they came back.
    stayed = pl.col("stated").is_null()
    has_result = stayed & passed.is_not_null()
    return rows.with_columns(
        state=pl.coalesce("stated", pl.when(left).then(pl.lit("withdrawn")), pl.lit("enrolled")),
        passed=pl.when(stayed).then(passed),
        by_mark=pl.when(stayed).then("by_mark"),
        withdrawn_on=pl.when(is_dated | ~stayed).then("withdrawn_on"),
        marked_withdrawn=pl.when(is_dated).then(~stayed),
        result_on=pl.when(stayed & (has_result | pl.col("grade").is_not_null())).then("result_on"),
        gpa=pl.when(has_result).then(pl.coalesce("gpa", "points")),
        mark=pl.when(has_result).then("mark"),
        # Zeros that wait for the marking are no grades. A leaver's is known when they leave, and so
        # cannot be a result.
        grade=pl.when(has_result | (stayed & ~by_number) | pl.col("grade_left")).then("grade"),
        unknown_grade=pl.when(stayed).then("unknown_grade"),
        is_open=stayed & ~left & passed.is_null(),
        unjudged=stayed & ~left & passed.is_null() & by_number & (pl.col("mark") != 0),
        disputed=stayed & pl.col("disputed"),
        contradicted=pl.when(stayed, "has_own_mark").then(
            marks.contradicts(pl.col("by_word"), meanings)
        ),
        overruled=pl.col("stated").eq_missing("withdrawn") & passed,
        dropped_with_result=pl.col("stated").eq_missing("dropped")
        & pl.col("by_word").is_not_null(),
    )


def findings(rows: pl.DataFrame, file: str) -> dict[str, Finding]:
    """What was odd about the grades in the rows that `outcomes` returned, by fault."""
    odd = {
        "marks_without_pass_mark": (
            "unjudged",
            "a mark and no outcome",
            "Set the source's pass_mark.",
        ),
        "grade_against_result": (
            "disputed",
            "a grade and a result that disagree",
            "The result stands.",
        ),
        "grade_against_mark": (
            "contradicted",
            "a grade or result that its own mark contradicts",
            "The mark is overruled; if the mark is right, correct the file.",
        ),
        "pass_after_withdrawal": (
            "overruled",
            "both a withdrawal and a pass",
            "The withdrawal stands; if the student came back, correct the grade or status.",
        ),
        "result_after_drop": (
            "dropped_with_result",
            "both a drop and a result",
            "The drop stands; if that status is no drop, say what it is in the source's statuses.",
        ),
    }
    return {
        fault: Finding(
            check,
            "warning",
            f"{file} has {fault} in {len(found):,} of its rows, first at row {found[0]}. {advice}",
            rows=len(found),
        )
        for check, (test, fault, advice) in odd.items()
        if len(found := rows["row"].filter(rows[test]))
    }


def _passes(meaning: pl.Expr) -> pl.Expr:
    return pl.when(meaning.is_in(["pass", "fail"])).then(meaning == "pass")


def _any_is(wanted: str, *meanings: pl.Expr) -> pl.Expr:
    return pl.any_horizontal(meaning.eq_missing(wanted) for meaning in meanings)


def _once_marked(value: pl.Expr) -> pl.Expr:
    """A class with nothing but zeros has not been marked yet."""
    return pl.when((value != 0).any().over("extract_date", "course_id")).then(value)
