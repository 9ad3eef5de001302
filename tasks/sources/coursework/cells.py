"""From a row's text to its piece, times and share of full marks."""

import hashlib
import re

import polars as pl

from stillhere.tasks.sources.amounts import decimal_marks, read_with
from stillhere.tasks.sources.registrar.codes import number

_YES = r"(?i)^(y(es)?|t(rue)?|1([.,]0+)?|submitted|late|ex(cused|empt(ed)?)?)$"
_NO = r"(?i)^(no?|f(alse)?|0([.,]0+)?|missing|not? .*|0000-00-00.*)$"
EXCUSED = r"(?i)^ex(cused|empt(ed)?)?$"
_CODE = re.compile(
    r"(quiz|test|exam|assign(ment)?|essay|lab|homework|week|hw|[tc]ma|[aq])?[ _-]?\d{1,12}", re.I
)
# The scale of a mark whose full marks nobody has given.
ASSUMED_OUT_OF = 100
# The greatest share of full marks that extra credit can explain.
MOST = 2
_OUT_OF_IN_TITLE = r"(?i)(?:[ (]/|out of|pts:) ?(\d+(?:[.,]\d+)*)"
_DAY = 86_400
_SEVERAL = 3


def time_text(name: str) -> pl.Expr:
    """A cell that should be a time, unless it only says yes or no."""
    return pl.when(~pl.col(name).str.contains(f"{_YES}|{_NO}")).then(name)


def is_yes(name: str) -> pl.Expr:
    return pl.col(name).str.contains(_YES).fill_null(False)


def piece_id(title: str) -> str:
    """A plain code as it is. Any other title was typed by someone, so only its digest is kept."""
    plain = " ".join(title.lower().split())
    return plain if _CODE.fullmatch(plain) else hashlib.sha256(plain.encode()).hexdigest()[:12]


def kind() -> pl.Expr:
    words = pl.coalesce("kind", "assessment_id").str.to_lowercase()
    return (
        pl.when(words.str.contains(r"^(assignment|devoir)\b"))
        .then(pl.lit("assignment"))
        .when(words.str.contains(r"exam(\b|[\dsi])"))
        .then(pl.lit("exam"))
        .when(words.str.contains(r"quiz|\btest|\bcma"))
        .then(pl.lit("quiz"))
        .otherwise(pl.lit("assignment"))
    )


def marks(usual_out_of: pl.Expr, decimal_mark: str) -> dict[str, pl.Expr]:
    """The columns score, has_scale, excused and is_word."""
    mark = pl.col("mark")
    out_of = pl.coalesce(
        pl.when(mark.str.ends_with("%")).then(100.0),
        read_with(decimal_mark, mark.str.extract(r"^[^/]+/([^/]+)$")),
        read_with(decimal_mark, pl.col("out_of")),
        usual_out_of,
        read_with(decimal_mark, pl.col("assessment_id").str.extract(_OUT_OF_IN_TITLE)),
    )
    scale = out_of.fill_null(ASSUMED_OUT_OF)
    excused = is_yes("excused") | mark.str.contains(EXCUSED).fill_null(False)
    points = read_with(decimal_mark, mark.str.replace(r"/[^/]+$", ""))
    return {
        "score": pl.when((scale > 0) & ~excused).then(points / scale),
        "has_scale": out_of.is_not_null(),
        "excused": excused,
        "is_word": mark.is_not_null() & points.is_null() & ~excused,
    }


def scores(rows: pl.DataFrame, usual_out_of: pl.Expr, decimal_mark: str | None) -> pl.DataFrame:
    """The columns of `marks`, and is_ambiguous.

    A mark of 1,200 is 1.2 out of 20. Out of 1500 it may be either, and is taken for 1200 if the
    file's other numbers show that its decimal mark is a point.
    """
    read = rows.select(**marks(usual_out_of, decimal_mark or "."), is_ambiguous=False)
    texts = pl.concat([rows["mark"], rows["out_of"], rows["assessment_id"]]).unique()
    if decimal_mark or not texts.str.contains(r"\d[.,]\d{3}\b").any():
        return read
    numbers = pl.concat([rows["mark"], rows["out_of"]]).unique().str.replace(r"/.*|\s*%", "")
    shown = decimal_marks(pl.LazyFrame({"name": "", "text": numbers})).row(0, named=True)
    point, comma = (
        pl.col("score"),
        pl.lit(rows.select(marks(usual_out_of, ",")["score"]).to_series()),
    )
    score = pl.coalesce(
        pl.when((point == comma) | (comma > MOST)).then(pl.min_horizontal(point, comma)),
        pl.when(point > MOST).then(comma),
        pl.when(shown["point"] and not shown["comma"], point > comma).then(point),
        pl.when(shown["comma"] and not shown["point"], comma > point).then(comma),
    )
    return read.with_columns(score=score, is_ambiguous=point.is_not_null() & score.is_null())


def without_placeholders(rows: pl.DataFrame, read_at: int, marking_days: int) -> pl.DataFrame:
    """A gradebook may show 0 for all who are not marked yet. `is_placeholder` says where it did."""
    score, due = pl.col("score"), pl.col("due_at").max() + _DAY
    # Until work can have been marked, several zeros and nothing else are no marks either.
    is_unmarked = (score.count() >= _SEVERAL) & pl.col("marked_at").is_null().all()
    is_early = (due > read_at) | (
        is_unmarked & (due + marking_days * _DAY > read_at).fill_null(True)
    )
    is_placeholder = ((score.max() == 0) & is_early).over("lms_course_id", "assessment_id")
    is_placeholder = (is_placeholder & (score == 0)).fill_null(False)
    return rows.with_columns(
        score=pl.when(~is_placeholder).then(score), is_placeholder=is_placeholder
    )


def weight(usual: pl.Expr) -> pl.Expr:
    """A percentage. Weights that are all up to 1 are shares."""
    stated = number(pl.col("weight"))
    are_shares = (stated.max() <= 1) & ~pl.col("weight").str.ends_with("%").any()
    return pl.coalesce(pl.when(are_shares).then(100 * stated).otherwise(stated), usual)
