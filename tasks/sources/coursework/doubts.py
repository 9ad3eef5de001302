"""The columns of numbers that may not be pieces of work. Only the user can say."""

import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from stillhere.tasks.base.questions import BLANK
from stillhere.tasks.sources.coursework.columns import CourseworkColumns
from stillhere.tasks.sources.coursework.gradebook import Column, numbers
from stillhere.tasks.sources.header import fold
from stillhere.tasks.sources.reading import Reading

# A total is the course's outcome, and a fact about a student may be a protected one. Neither must
# be an input. A title's last words say what it is: a group project, or a tutorial group.
_MAY_NOT_BE_WORK = re.compile(
    r"\b((sub)?total|overall|average|mean|sum|gpa|rank|(final|course|current|letter|total|overall|"
    r"average) (grade|mark|score|point|result)s?|^final|id|number|phone|mobile|postcode|year( of "
    r"study)?|age|birth|dob|gender|sex|ethnicity|disability|deprivation|region|section|group|"
    r"credits|max\w*( \w+)?|possible|weight|^(note|outcome|pass(ed)?|result))$"
)
# A teacher may also type a total into a platform's gradebook, as if it were a piece.
_TOTAL = re.compile(r"(?i)(course |running )?total|(final|course|overall) (grade|mark|result)")
_OF_A_LONG_TABLE = {fold(h) for key in ("mark", "out_of") for h in CourseworkColumns.usual[key]}
# A sum is no accident once this many students have it, each with another value.
_ENOUGH = 3


def ask_about(
    reading: Reading[Any], rows: pl.DataFrame, pieces: list[Column], open_: set[str]
) -> set[str]:
    """Ask about those of the `open_` columns that are in doubt, and give their names."""
    intake = reading.intake
    doubts = {c.name: (c, why) for c, why in _doubts(reading, rows, pieces) if c.name in open_}
    if not doubts:
        return set()
    # The message of a run is kept, and a title was typed by someone.
    may_quote = intake.is_rehearsal or intake.settings.report.titles
    columns, keys = [], {}
    for column, why in doubts.values():
        title = column.title if may_quote else _without_typed_words(column.title)
        columns.append(f'column {column.number} ("{title}") {why}')
        keys[title if title == column.title else "ITS TITLE"] = {"skip": BLANK}
    text = (
        f"In {reading.file}, {'; '.join(columns)}. Say whether to skip each: true, or false for a "
        "piece of work."
    )
    reading.ask("doubtful_pieces", text, pieces=keys)
    return set(doubts)


def _doubts(
    reading: Reading[Any], rows: pl.DataFrame, pieces: list[Column]
) -> Iterator[tuple[Column, str]]:
    for column in pieces:
        is_named_so = (
            _TOTAL.fullmatch(column.title)
            if reading.export
            else _last_words(column.title) or fold(column.title) in _OF_A_LONG_TABLE
        )
        if column.holds == "mark or total" or is_named_so:
            yield column, "may be a total or a fact about the student"
    for column in _sums(rows, pieces):
        yield column, "is the sum or mean of other columns"


def _sums(rows: pl.DataFrame, pieces: list[Column]) -> Iterator[Column]:
    """The columns that add up or average all the others, or two or more just before them."""
    if len(pieces) < _ENOUGH:
        return
    values = pl.DataFrame([numbers(rows[each.name]) for each in pieces]).fill_null(0).to_numpy()
    running = values.cumsum(axis=1)
    for place, column in enumerate(pieces):
        own = values[:, [place]]
        before = running[:, [place]] - own - (running - values)[:, : max(place - 1, 0)]
        others = running[:, [-1]] - own
        # Of marks that rise evenly from piece to piece, the middle one is the mean.
        means = [others / (len(pieces) - 1)] if place in (0, len(pieces) - 1) else []
        sums = (before, others, *means)
        is_sum = any((abs(each - own) < 0.02).all(axis=0).any() for each in sums)
        is_copy = (values == own).all(axis=0).sum() > 1
        if is_sum and not is_copy and len(set(own[:, 0]) - {0}) >= _ENOUGH:
            yield column


def _last_words(title: str) -> str:
    words = re.findall(r"[^\W\d_]+", re.sub(r"[(\[].*|\bout of\b.*", "", title.lower()))
    found = _MAY_NOT_BE_WORK.search(" ".join(words))
    return found[0] if found else ""


def _without_typed_words(title: str) -> str:
    words = _last_words(title)
    is_plain = fold(title) == fold(words) or fold(title) in _OF_A_LONG_TABLE
    return title if is_plain else f"… {words}".strip()
