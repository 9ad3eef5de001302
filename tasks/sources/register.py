"""An attendance register: what its marks mean."""

import re
from collections.abc import Mapping
from datetime import time
from typing import Literal

import polars as pl

from stillhere.tasks.ingest import fingerprints
from stillhere.tasks.sources.registrar.dating import without_date

Meaning = Literal["present", "absent", "ignore"]
UNKNOWN = "the mark is not a known word for present or absent; add it to register_marks"

_CORRECTIONS = re.compile(r"(?<![a-z])correct(ions?|ed)(?![a-z])", re.IGNORECASE)
_PRESENT = (
    r"y(es)?|t(rue)?|1([.,]0+)?|p|pr[eé]sente?\b.*|attended|here|[x✓✔√]|in person|on ?line"
    r"|remote|(checked|signed|swiped)( in)?|in|ok|(access )?granted|success(ful)?|accepted|allowed"
)
# From the most telling, since "not marked" and "present (excused early)" are no absence.
_WORDS: dict[str, Meaning] = {
    r"(not (yet )?|un)(marked|taken|recorded|required|expected|enrolled)|cancell?ed|no class"
    r"|(public )?holiday|pending|unknown": "ignore",
    _PRESENT: "present",
    r"(late|tardy|left early)\W+(un)?excused": "present",
    r"no?|f(alse)?|0([.,]0+)?|a|abs?|e|u|dna|[✗✘]"
    r"|(.*\W)?(absen.*|(un)?excused|missed|sick|ill(ness)?|denied|not? .*|noshow)": "absent",
    r"l|(.* )?(late|tardy|left early)\b.*": "present",
}


def with_meanings(rows: pl.DataFrame, own: Mapping[str, Meaning]) -> pl.DataFrame:
    """Add the `meaning` of the column attended. It is null for a word that is not known.

    An empty cell means present only in a register that has no word for that.
    """
    mark = pl.col("attended")
    stated = mark.str.to_lowercase().replace_strict(
        {word.lower(): meaning for word, meaning in own.items()},
        default=None,
        return_dtype=pl.String,
    )
    words = mark.str.to_lowercase().str.replace_all(r"[\s_-]+", " ")
    usual = (
        pl.when(words.str.contains(f"^({pattern})$")).then(pl.lit(meaning))
        for pattern, meaning in _WORDS.items()
    )
    meaning = pl.coalesce(stated, *usual)
    is_present = pl.coalesce(stated == "present", words.str.contains(f"^({_PRESENT})$"))
    empty = pl.when(is_present.any()).then(pl.lit("ignore")).otherwise(pl.lit("present"))
    return rows.with_columns(meaning=pl.when(mark.is_null()).then(empty).otherwise(meaning))


def sheet_of(file: str, timezone: str) -> pl.Expr:
    """What tells a day's sessions apart where `occurred_at` has no time of day: their files.

    Files whose names differ only in a date are exports of one register. A file of corrections may
    be about any, so it has no sheet.
    """
    local = pl.from_epoch("occurred_at").dt.replace_time_zone("UTC").dt.convert_time_zone(timezone)
    is_whole_day = (local.dt.time() == time.min) & (not _CORRECTIONS.search(file))
    register = without_date(file).lower()
    return pl.when(is_whole_day).then(pl.lit(f"sheet:{fingerprints.of_text(register)}"))
