"""From a row's text to its piece, times and share of full marks."""

import hashlib
import re

import polars as pl

from stillhere.tasks.sources.registrar.grades import number

_YES = r"(?i)^(y(es)?|t(rue)?|1([.,]0+)?|submitted|late|ex(cused|empt(ed)?)?)$"
_NO = r"(?i)^(no?|f(alse)?|0([.,]0+)?|missing|not? .*|0000-00-00.*)$"
_EXCUSED = r"(?i)^ex(cused|empt(ed)?)?$"
_CODE = re.compile(
    r"(quiz|test|exam|assign(ment)?|essay|lab|homework|week|hw|[tc]ma|[aq])?[ _-]?\d{1,12}", re.I
)
# The scale of a mark whose full marks nobody has given.
ASSUMED_OUT_OF = 100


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


def marks(usual_out_of: pl.Expr) -> dict[str, pl.Expr]:
    """The columns score, has_scale, excused, is_word and is_ambiguous."""
    mark = pl.col("mark")
    out_of = pl.coalesce(
        pl.when(mark.str.ends_with("%")).then(100.0),
        number(mark.str.extract(r"^[^/]+/([^/]+)$")),
        number(pl.col("out_of")),
        usual_out_of,
        number(pl.col("assessment_id").str.extract(r"(?i)(?:[ (]/|out of|pts:) ?(\d+)")),
    )
    scale = out_of.fill_null(ASSUMED_OUT_OF)
    excused = is_yes("excused") | mark.str.contains(_EXCUSED).fill_null(False)
    points = number(mark.str.replace(r"/[^/]+$", ""))
    # A mark of 1,200 is 1.2 out of 20, but may well be 1200 out of 1500.
    is_grouped = mark.str.contains(r"^[1-9]\d{0,2}[.,]\d{3}($| ?/)")
    return {
        "is_ambiguous": is_grouped & (1000 * points <= 2 * scale),
        "score": pl.when((scale > 0) & ~excused).then(points / scale),
        "has_scale": out_of.is_not_null(),
        "excused": excused,
        "is_word": mark.is_not_null() & points.is_null() & ~excused,
    }


def weight(usual: pl.Expr) -> pl.Expr:
    """A percentage. Weights that are all up to 1 are shares."""
    stated = number(pl.col("weight"))
    are_shares = (stated.max() <= 1) & ~pl.col("weight").str.ends_with("%").any()
    return pl.coalesce(pl.when(are_shares).then(100 * stated).otherwise(stated), usual)
