"""A row's course, from one column or from its subject, number, term, section and class number."""

from collections.abc import Collection

import polars as pl

from stillhere.tasks.settings import Settings
from stillhere.tasks.sources.spreadsheets import plain_id

PARTS = ("subject", "number", "term", "section", "class_number")
# Sections that meet on different weekdays begin up to this many days apart.
_SAME_WEEK = 7
# Such as (C) for campus and (D) for distance.
_SITE = r"\s*\(\s*[A-Za-z]\s*\)$"
_WITH_TERM = r"^(?i)[a-z]+\d+-\d\d[a-z]+\d*$"


def naming_columns(found: Collection[str], named: Collection[str], by_parts: bool) -> set[str]:
    """Which of a file's columns make up the course's id. Empty if too few are there.

    Beside a code, a part counts only if the settings name it, since the code may hold it already.
    A system that keeps its courses `by_parts` has other uses for a header such as Course ID.
    """
    parts = {*found} & {*PARTS}
    if not {"subject", "number"} <= parts:
        parts = parts - {"subject", "number", "section"} if "class_number" in parts else set()
    has_code = "course_id" in found
    prefers_parts = "subject" in parts and (by_parts or "subject" in named)
    if parts and (not has_code or (prefers_parts and "course_id" not in named)):
        return parts
    return {"course_id", *({*named} & {"term", "section", "class_number"})} if has_code else set()


def identify(rows: pl.DataFrame, used: Collection[str], default: str | None) -> pl.DataFrame:
    """Set course_id, module, term, section and class_number from the columns that are `used`."""
    text = {
        name: pl.col(name) if name in used else pl.lit(None, pl.String)
        for name in ("course_id", *PARTS)
    }
    subject, number = (plain_id(text[name]).str.to_uppercase() for name in ("subject", "number"))
    section = plain_id(text["section"]).str.to_uppercase()
    rows = rows.with_columns(
        module=(subject + number.str.strip_prefix(subject)).str.replace_all(r"\s", ""),
        term=plain_id(text["term"].str.replace(_SITE, "")),
        # A spreadsheet makes 1 of 001.
        section=section.str.replace(r"^0*(\d+)$", "00$1").str.replace(r"^0+(\d{3,})$", "$1"),
        class_number=plain_id(text["class_number"])
        .str.replace(r"^(\d{1,3})[,.' ](\d{3})$", "$1$2")
        .str.replace(r"^0+(\d+)$", "$1"),
        code=text["course_id"]
        .str.replace(_SITE, "")
        .str.replace(r"\s*[-–—]\s*(\d\d[A-Za-z]+\d*)$", "-$1"),
    )
    first = "code" if "course_id" in used else "module" if "subject" in used else "class_number"
    rest = [name for name in ("term", "section", "class_number") if name != first]
    code = pl.when(pl.col(first) != "").then(
        pl.concat_str(first, *rest, separator="-", ignore_nulls=True)
    )
    capitals = code.str.to_uppercase()
    spelt = (
        pl.when(code.str.contains(_WITH_TERM)).then(capitals).otherwise(code.min().over(capitals))
    )
    rows = rows.with_columns(course_id=spelt.fill_null(default) if default else spelt)
    # A class number is given out again each term, so alone it names no module.
    return rows.with_columns(module="course_id") if first == "class_number" and used else rows


def with_dates(rows: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """Give each row its course's dates, or none and `has_rival_dates` if its rows disagree."""
    course = ("extract_date", "course_id")
    counts = pl.col("problem").is_null() & pl.col("state").is_in(["enrolled", "withdrawn"])
    days = {
        name: pl.col(name).filter(counts | ~counts.any()) for name in ("start_date", "end_date")
    }
    spreads = [((day.max() - day.min()).dt.total_days() > _SAME_WEEK) for day in days.values()]
    differ = pl.any_horizontal(spread.over(course) for spread in spreads).fill_null(value=False)
    rows = rows.with_columns(has_rival_dates=differ).with_columns(
        start_date=pl.when(~differ).then(days["start_date"].min().over(course)),
        end_date=pl.when(~differ).then(days["end_date"].max().over(course)),
    )
    doubted = rows.filter("has_rival_dates").select("course_id", "term").drop_nulls("course_id")
    settled = [name for name, term in doubted.unique().rows() if _is_dated(settings, name, term)]
    return rows.with_columns(pl.col("has_rival_dates") & ~pl.col("course_id").is_in(settled))


def _is_dated(settings: Settings, course_id: str, term: str | None) -> bool:
    """Whether the settings leave the registrar's dates nothing to say."""
    own = settings.own_calendar(course_id)
    return bool((own.start and own.end) or settings.declared_calendar(course_id, term).rolling)
