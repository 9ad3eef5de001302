"""What the registrar knows of a student from before the course, and where they belong."""

from collections.abc import Mapping

import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.sources.registrar.codes import number

# From the most telling words. Level 2 is the usual way into a university.
_LEVELS = {
    r"^no (formal|qual)": 0,
    r"^(lower|less|below|some (high|secondary))|primary|gcse": 1,
    r"post ?grad|master|doctor|phd": 4,
    r"high school|secondary|a[ -]level|baccalaur|abitur|entrance": 2,
    r"bachelor|degree|diploma|undergrad|higher ed|^he qual": 3,
}
# Anything longer, or an address, is no programme's name.
_LABEL = r"^([^@]{1,100})$"


def read(rows: pl.DataFrame, education: Mapping[str, int]) -> pl.DataFrame:
    """Make numbers of prior_gpa and education_level, and labels of programme and faculty."""
    text = pl.col("prior_education").str.to_lowercase()
    own = {words.lower(): level for words, level in education.items()}
    return rows.with_columns(
        pl.col("programme", "faculty").str.extract(_LABEL),
        prior_gpa=number(pl.col("prior_gpa")),
        education_level=pl.coalesce(
            text.replace_strict(own, default=None, return_dtype=pl.Int32), usual_level()
        ),
    )


def usual_level() -> pl.Expr:
    text = pl.col("prior_education").str.to_lowercase()
    return pl.coalesce(
        text.str.extract(r"^([0-4])(\.0+)?$").cast(pl.Int32),
        *(pl.when(text.str.contains(words)).then(level) for words, level in _LEVELS.items()),
    )


def findings(rows: pl.DataFrame, file: str) -> dict[str, Finding]:
    odd = rows.filter(pl.col("prior_education").is_not_null(), pl.col("education_level").is_null())
    if odd.is_empty():
        return {}
    message = (
        f"{file} has an unknown prior education in {odd.height:,} of its rows, first at row "
        f'{odd["row"][0]}. It is not used until it is mapped, as in education = {{ "UE" = 2 }}.'
    )
    return {"education": Finding("unknown_education", "warning", message, rows=odd.height)}
