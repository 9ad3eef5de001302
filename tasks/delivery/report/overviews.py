"""The pages that span courses: the front page, and a folder for each caseload and faculty."""

from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import polars as pl
from polars import col

from stillhere.tasks.delivery.report import folders, pages, spreadsheets, totals
from stillhere.tasks.delivery.report.students import records, rows
from stillhere.tasks.delivery.report.students.load import KEY
from stillhere.tasks.delivery.report.writing import Writing

# The columns that divide the enrolments, and where each one's folders go.
_DIVISIONS = {"caseload": "advisers", "faculty": "faculties"}


def write(writing: Writing, answers: list[str]) -> None:
    """`answers` are the sentences on how far the scores can be trusted."""
    files, current = _write_records(writing)
    lists = spreadsheets.lists(writing.students, current)
    parts = {
        division: _write_parts(writing, division, current, files, lists, answers)
        for division in _DIVISIONS
    }
    everyone = current.with_columns(all=pl.lit(""))
    _write_page(
        writing,
        writing.root,
        lists,
        status=writing.status,
        part=None,
        parts=parts,
        total=next(iter(pages.records(totals.by(everyone, "all"))), None),
        courses=pages.records(writing.courses),
        rows=rows.as_json(everyone, "all").get(""),
    )


def _write_records(writing: Writing) -> tuple[dict[int, Path], pl.DataFrame]:
    """The files of students' records by number, and the current enrolments with their `file`.

    The students of one file are in the same folders as each other, so each of those can link to it.
    """
    audience = [f"{division}_set" for division in _DIVISIONS]
    place = pl.int_range(pl.len()).over(audience) // records.STUDENTS_PER_FILE
    filed = (
        writing.current.group_by("student_id")
        .agg(col(*_DIVISIONS).drop_nulls().unique().sort().str.join("\n").name.suffix("_set"))
        .sort("student_id")
        .select("student_id", file=pl.struct(*audience, place.alias("place")).rank("dense"))
    )
    contents = (
        records.whole(writing.students)
        .join(filed, "student_id", maintain_order="left")
        .group_by("file")
        .agg(col("record").str.join(",\n"))
    )
    files = {n: records.write(writing.root, n, text) for n, text in contents.iter_rows()}
    return files, writing.current.join(filed, "student_id", maintain_order="left")


def _write_parts(
    writing: Writing,
    division: str,
    current: pl.DataFrame,
    files: dict[int, Path],
    lists: spreadsheets.Lists,
    answers: list[str],
) -> list[SimpleNamespace]:
    """Write the folder of each caseload or faculty, and give each one's totals."""
    members = current.drop_nulls(division)
    tables = rows.as_json(members, division)
    names = folders.folder_names(tables)
    contents = members.group_by(division).agg(col("file", "course_id").unique())
    parts = pages.records(
        totals.by(members, division).join(contents, division, maintain_order="left")
    )
    courses = _courses_of_faculties(writing, members) if division == "faculty" else {}
    for part in parts:
        part.name, part.division = getattr(part, division), division
        part.folder = f"{_DIVISIONS[division]}/{names[part.name]}"
        folder = writing.folder(part.folder)
        (folder / records.FOLDER).mkdir()
        for number in part.file:
            folders.link(files[number], folder / records.FOLDER)
        _write_page(
            writing,
            folder,
            lists.only(col(division) == part.name),
            status=writing.status.within(set(part.course_id)),
            part=part,
            total=part,
            courses=courses.get(part.name, []),
            rows=tables[part.name],
            answers=answers,
        )
    return parts


def _courses_of_faculties(writing: Writing, members: pl.DataFrame) -> dict[str, list[Any]]:
    """Each faculty's running courses, counting its own students alone."""
    own = totals.by(members, "faculty", "course_id")
    calendar = writing.courses.select("course_id", "title", "week", "weeks", "folder")
    courses = defaultdict(list)
    for course in pages.records(totals.of_courses(calendar, own)):
        courses[course.faculty].append(course)
    return courses


def _write_page(writing: Writing, folder: Path, lists: spreadsheets.Lists, **values: Any) -> None:
    spreadsheets.write(lists, folder, writing.as_of)
    listed = pages.records(lists.to_contact.select(*KEY, "name", "why", "caution"))
    writing.page(folder, "overview.html", listed=listed, **values)
