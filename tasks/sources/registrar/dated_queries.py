"""A query over dated extracts, which is run once for each date so that they are never stacked."""

import re
from collections.abc import Mapping
from datetime import date
from glob import glob
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.sources.dates import Order
from stillhere.tasks.sources.mapping import QUERY
from stillhere.tasks.sources.queries.files import save as save_query
from stillhere.tasks.sources.queries.files import tables_of
from stillhere.tasks.sources.registrar.dating import date_in_name, without_date

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

# Such a query keeps the newest of each row itself, as it must where files hold only changes.
_PICKS_FILES = re.compile(
    r"(\bover\s*\([^()]*|\bdistinct\s+on\b.*)order\s+by\b[^()]*\bfilename\b",
    re.IGNORECASE | re.DOTALL,
)
_HOW_TO_UNSTACK = (
    "Select each row's date as extract_date; or, for files with dates in their names, set the "
    "source's path to the folder above theirs, and name their folder as the table."
)


def save(query: str, path: Path | None, intake: "Intake", order: Order | None) -> dict[str, Path]:
    """The query's rows on each date that a file's name has, under a name with that date."""
    _refuse_stacking(query, intake.settings.root, order)
    if _PICKS_FILES.search(query):
        return {}
    tables = tables_of(query, path)
    dates = {file: date_in_name(file.name, order) for files in tables.values() for file in files}
    results = {}
    for day in sorted(set(filter(None, dates.values()))):
        name = f"{QUERY} of {day}"
        result = results[name] = intake.scratch / f"{name}.parquet"
        then = {table: _in_force(files, dates, day) for table, files in tables.items()}
        save_query(query, path, intake.settings, result, then)
    # The rows that came of all the files at once bear the dates of the nights that read them.
    stacked = intake.before.versions.get(QUERY)
    if stacked and stacked.undated_courses and len(results) > 1:
        intake.misread.add("query")
    if results:
        intake.memory.versions.pop(QUERY, None)
    # A table that is joined may have an earlier date than the first extract.
    filled = {
        name: file for name, file in results.items() if pl.read_parquet(file, n_rows=1).height
    }
    return filled or dict(list(results.items())[-1:])


def refuse_stacked(rows: pl.DataFrame, name: str) -> None:
    """Stop at a query's good rows if most enrolments are there twice, and some have left in one."""
    has_left = pl.col("state") != "enrolled"
    enrolments = rows.group_by("extract_date", "course_id", "student_id").agg(
        is_repeated=pl.len() > 1,
        is_disputed=(has_left & pl.col("withdrawn_on").is_null()).any() & ~has_left.all(),
    )
    if 2 * enrolments["is_repeated"].sum() > len(enrolments) and enrolments["is_disputed"].any():
        raise SettingsError(
            f"{name} gives most enrolments several times, and some as both enrolled and not, so "
            f"it seems to stack extracts of several dates. {_HOW_TO_UNSTACK}"
        )


def _refuse_stacking(query: str, root: Path, order: Order | None) -> None:
    """Files that a query opens itself reach it all at once."""
    if re.search(r"filename|extract.?date", query, re.IGNORECASE):
        return
    for place in re.findall(r"\[\s*'[^]]*]|'[^']*'", query):
        patterns = re.findall(r"'([^'%]*\.[A-Za-z]+|[^'%]*\w/[^'%]*)'", place)
        files = [file for each in patterns for file in glob(each, root_dir=root, recursive=True)]  # noqa: PTH207
        if len({date_in_name(file, order) for file in files} - {None}) > 1:
            raise SettingsError(
                f"A query reads {patterns[0]} as one table, which stacks extracts of several "
                f"dates. {_HOW_TO_UNSTACK}"
            )


def _in_force(files: list[Path], dates: Mapping[Path, date | None], day: date) -> list[Path]:
    """A table's undated files, with those of the day or else the last before it of each series."""
    undated = [file for file in files if not dates[file]]
    earlier = sorted((its, file) for file in files if (its := dates[file]) and its <= day)
    of_the_day = [file for its, file in earlier if its == day]
    return undated + (of_the_day or list({without_date(f.name): f for _, f in earlier}.values()))
