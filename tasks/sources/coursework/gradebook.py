"""A table with one column for each piece of work, as a gradebook is exported."""

import re
from collections.abc import Collection

import polars as pl

from stillhere.tasks.sources.header import fold, other_title
from stillhere.tasks.sources.registrar.grades import number

# Moodle's titles are like "Quiz: Week 1 (Real)", in the downloader's language.
_ACTIVITY = re.compile(r".+: .+ \([^\W\d]+\)|.+ \((Real|Percentage)\)")
_DISPLAY = re.compile(r" \([^\W\d]+\)$")
# A total is the course's outcome, which must never be an input for it.
_TOTAL = re.compile(
    r"\b(totaa?le?|overall|average|mean|sum|summe|gesamt|moyenne|gpa|rank|unposted)\b(?! pts)"
    r"|\b(final|course|current|letter) (grade|mark|score|points|result)"
    r"|^(final|grade|mark|note|score|result|outcome|pass|passed)$"
)
_ABOUT_THE_STUDENT = re.compile(
    r"\b(id|idnumber|number|name|phone|mobile|postcode|year|age|birth|dob|gender|sex|ethnicity"
    r"|disability|deprivation|region|institution|department|section|group|credits|suspended)\b"
)


def one_row_per_mark(rows: pl.DataFrame, named: Collection[str]) -> pl.DataFrame:
    """The pieces' columns as rows, with assessment_id and mark. `named` pieces are surely ones."""
    titles = {name: title for name in rows.columns if (title := other_title(name))}
    is_moodles = any(map(_ACTIVITY.fullmatch, titles.values()))
    pieces = {
        name: _DISPLAY.sub("", title) if is_moodles else title for name, title in titles.items()
    }
    likely = [
        name
        for name, title in titles.items()
        if (_DISPLAY.search(title) if is_moodles else not _is(_ABOUT_THE_STUDENT, title))
    ]
    totals = {pieces[name] for name in likely if _is_total(pieces[name], is_moodles)}
    if is_moodles and not totals and "(Real)" not in titles[likely[-1]]:
        # In a language that we do not know, the course's total still comes last.
        totals = {pieces[likely[-1]]} if ": " not in titles[likely[-1]] else set()
    kept = [
        name
        for name in titles
        if not {fold(titles[name]), fold(pieces[name])}.isdisjoint(named)
        or (name in likely and pieces[name] not in totals and _holds_marks(rows[name]))
    ]
    index = [name for name in rows.columns if name not in (*titles, "assessment_id", "mark")]
    return (
        rows.select(*index, *kept, none=pl.lit(None, pl.String))
        .unpivot([*kept, "none"], index=index, variable_name="assessment_id", value_name="mark")
        .remove(assessment_id="none")
        .with_columns(pl.col("assessment_id").replace(pieces))
        # Where a mark is shown in two ways, the percentage says more.
        .sort(
            pl.col("mark").str.ends_with("%"), descending=True, nulls_last=True, maintain_order=True
        )
        .unique(["row", "assessment_id"], keep="first", maintain_order=True)
    )


def _is_total(piece: str, is_moodles: bool) -> bool:
    return _is(_TOTAL, piece) and not (is_moodles and ": " in piece)


def _is(pattern: re.Pattern[str], title: str) -> bool:
    return bool(pattern.search(title.lower().replace("_", " ")))


def _holds_marks(cells: pl.Series) -> bool:
    """A column of letters or comments does not. Nor does an empty one, until it is marked."""
    numbers = cells.to_frame().select(number(pl.first().str.replace("/.*", ""))).to_series()
    return 0 < cells.count() <= 2 * numbers.count()
