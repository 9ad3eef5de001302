"""A row's outcome and prior education as the extract had them, so that they can be judged again.

A number is kept as it is. A word may have been typed, so only its fingerprint is kept.
"""

from collections.abc import Callable, Iterable, Mapping

import polars as pl

from stillhere.tasks.ingest import fingerprints
from stillhere.tasks.sources.registrar import background
from stillhere.tasks.sources.registrar.codes import code, codes_of, number
from stillhere.tasks.warehouse import Warehouse

_WORDS = ["result", "grade", "mark", "gpa", "status"]
_WORD = "#"


def of(rows: pl.DataFrame) -> pl.Series:
    """The column as_read, of rows whose grades are still text."""
    texts = pl.concat(rows.select(_WORDS).get_columns()).drop_nulls().unique()
    read = texts.to_frame().select(code=code(pl.first()), number=number(pl.first()))
    kept = [text if value is not None else _hidden(text) for text, value in read.rows()]
    return rows.select(
        as_read=pl.struct(
            pl.col(_WORDS).replace_strict(texts, kept, default=None, return_dtype=pl.String),
            "withdrawn_on",
            "result_on",
            education=fingerprints.of_cells(rows["prior_education"].str.to_lowercase()),
            usual_level=background.usual_level(),
            status_on="status_on",
        )
    ).to_series()


def codes(rows: pl.DataFrame) -> pl.Series:
    return pl.concat(rows.select(_WORDS).get_columns())


def as_kept(words: Iterable[str]) -> list[str]:
    return [_hidden(word) for word in words]


def restate(
    db: Warehouse,
    source: str,
    known_words: Iterable[str],
    education: Mapping[str, int],
    outcomes: Callable[[pl.DataFrame], pl.DataFrame],
) -> None:
    """Judge each stored extract again, from the oldest on. An outcome can depend on the class's."""
    words = set(codes_of(known_words))
    levels = {fingerprints.of_text(text.lower()): level for text, level in education.items()}
    own_level = pl.col("education").replace_strict(levels, default=None, return_dtype=pl.Int32)
    for day in db.query("history/as_read/days", source=source)["extract_date"]:
        stored = db.query("history/as_read/extract", source=source, day=day)
        rows = stored.with_columns(pl.col("as_read").struct.unnest()).with_columns(
            pl.col(_WORDS).replace({_hidden(word): word for word in words}),
            education_level=pl.coalesce(own_level, "usual_level"),
        )
        restated = outcomes(rows).select(stored.columns)
        db.execute("history/as_read/replace", source=source, day=day, restated=restated)


def _hidden(word: str) -> str:
    return _WORD + fingerprints.of_text(word)
