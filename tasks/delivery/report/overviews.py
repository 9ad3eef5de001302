"""The pages that span courses: the front page, and a folder for each caseload and faculty."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import polars as pl
from polars import col

from stillhere.tasks.advising.pages import BETWEEN_RECORDS, RECORDS, Page, write_records
from stillhere.tasks.advising.staff import ADVISER, FACULTY, HEAD
from stillhere.tasks.delivery.report import folders, pages, spreadsheets, totals
from stillhere.tasks.delivery.report.students import records, rows
from stillhere.tasks.delivery.report.students.load import KEY
from stillhere.tasks.delivery.report.writing import Writing, members

# The columns that divide the enrolments, and where each one's folders go.
_DIVISIONS = {"caseload": "advisers", "faculty": "faculties"}
_ROLES = {"caseload": ADVISER, "faculty": FACULTY}


def write(
    writing: Writing, answers: list[str], progress: pl.DataFrame, unread: pl.DataFrame
) -> None:
    """`answers` are the sentences on how far the scores can be trusted."""
    files, current = _write_records(writing)
    lists = spreadsheets.lists(writing.students, current)
    parts = {
        division: _write_parts(writing, division, current, files, lists, answers, unread)
        for division in _DIVISIONS
    }
    everyone = current.with_columns(all=pl.lit(""))
    _write_page(
        writing,
        Page(HEAD, "all", "", [], *members(everyone, "all").get("", ({}, []))),
        lists,
        weeks=pages.records(progress.filter(col("caseload").is_null())),
        calls=pages.records(progress.drop_nulls("caseload")),
        unread=unread.filter(col("caseload").is_null())["message"].to_list(),
        status=writing.status,
        part=None,
        parts=parts,
        total=pages.records(totals.in_all(everyone))[0],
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
        .agg(col("record").str.join(BETWEEN_RECORDS))
    )
    files = {n: write_records(writing.root, n, text) for n, text in contents.iter_rows()}
    return files, writing.current.join(filed, "student_id", maintain_order="left")


def _write_parts(
    writing: Writing,
    division: str,
    current: pl.DataFrame,
    files: dict[int, Path],
    lists: spreadsheets.Lists,
    answers: list[str],
    unread: pl.DataFrame,
) -> list[SimpleNamespace]:
    """Write the folder of each caseload or faculty, and give each one's totals."""
    held = current.drop_nulls(division)
    tables = rows.as_json(held, division)
    students = members(held, division)
    names = folders.folder_names(tables)
    contents = held.group_by(division).agg(col("file", "course_id").unique())
    parts = pages.records(totals.by(held, division).join(contents, division, maintain_order="left"))
    courses = _courses_of_faculties(writing, held) if division == "faculty" else {}
    for part in parts:
        part.name, part.division = getattr(part, division), division
        part.folder = f"{_DIVISIONS[division]}/{names[part.name]}"
        folder = writing.folder(part.folder)
        (folder / RECORDS).mkdir()
        for number in part.file:
            folders.link(files[number], folder / RECORDS)
        _write_page(
            writing,
            Page(_ROLES[division], part.name, f"{part.folder}/", [], *students[part.name]),
            lists.only(col(division) == part.name),
            unread=[
                text for own, text in unread.rows() if (division, own) == ("caseload", part.name)
            ],
            status=writing.status.within(set(part.course_id)),
            part=part,
            total=part,
            courses=courses.get(part.name, []),
            rows=tables[part.name],
            answers=answers,
        )
    return parts


def _courses_of_faculties(writing: Writing, held: pl.DataFrame) -> dict[str, list[Any]]:
    """Each faculty's running courses, counting its own students alone."""
    own = totals.by(held, "faculty", "course_id")
    calendar = writing.courses.select("course_id", "title", "week", "weeks", "folder")
    courses = defaultdict(list)
    for course in pages.records(totals.of_courses(calendar, own)):
        courses[course.faculty].append(course)
    return courses


def _write_page(writing: Writing, page: Page, lists: spreadsheets.Lists, **values: Any) -> None:
    folder = writing.root / page.folder
    whose = {HEAD: "all", ADVISER: folder.name, FACULTY: f"faculty-{folder.name}"}[page.role]
    workbook = f"outreach-{whose}-{writing.week.week_of if writing.week else writing.as_of}.xlsx"
    spreadsheets.write(lists, folder / workbook, writing.as_of, is_advisers=page.role == ADVISER)
    listed = pages.records(lists.to_contact.select(*KEY, "name", "why", "caution"))
    writing.page(folder, "overview.html", listed=listed, workbook=workbook, **values)
    writing.written.append(replace(page, downloads=[workbook, spreadsheets.CSV_NAME]))
