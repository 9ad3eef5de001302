"""The caseload file, which shares the list out between advisers or courses."""

from dataclasses import replace
from datetime import date
from fnmatch import fnmatchcase
from pathlib import Path

import polars as pl

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context
from stillhere.tasks.outreach.typed_ids import name_rows, recognise
from stillhere.tasks.settings.outreach import OutreachSettings
from stillhere.tasks.sources.tabular import read_table

MAX_CODE_LENGTH = 40
WHO = ["student_id", "course_id"]
SPELLINGS = {
    "adviser": ["adviser", "advisor", "adviser_id", "advisor_id"],
    "student_id": ["student_id", "student", "user_id"],
    "course_id": ["course_id", "course"],
}


def read(path: Path) -> pl.DataFrame:
    """The rows as typed, each with the `caseload` that it adds to and its capacity."""
    rows = read_table(path, [], [*SPELLINGS, "capacity"], spellings=SPELLINGS)
    if rows.select(pl.coalesce(WHO).is_null().all()).item():
        raise DataError(f"{path.name} has no student_id or course_id; add one of these columns.")
    adviser, capacity = pl.col("adviser"), pl.col("capacity")
    _refuse(
        path,
        rows.filter(adviser.str.contains(r"[\s@]") | (adviser.str.len_chars() > MAX_CODE_LENGTH)),
        "the adviser looks like a name or an address, which must not be stored; use a staff code",
    )
    _refuse(
        path,
        rows.filter(~capacity.str.contains(r"^[0-9]{1,7}([.,]0{1,2})?$")),
        "the capacity is not a whole number of students; write one like 20",
    )
    _refuse(
        path,
        rows.filter(capacity.is_not_null(), adviser.is_null(), pl.col("course_id").is_null()),
        "the capacity is for no adviser and no course; name one",
    )
    rows = rows.with_columns(
        caseload=pl.coalesce(
            "adviser " + adviser.str.to_lowercase(),
            "course " + pl.col("course_id").str.to_lowercase(),
        ),
        capacity=capacity.str.extract(r"^\d+", 0).cast(pl.Int64),
    ).drop_nulls("caseload")
    stated = capacity.drop_nulls().first().over("caseload")
    _refuse(
        path,
        rows.filter(capacity != stated),
        "an earlier row gives this caseload another capacity; keep one",
    )
    return rows.with_columns(adviser.first().over("caseload"), stated)


def total_places(settings: OutreachSettings) -> int:
    """The places on one list: the capacity, or else those of the caseloads in the file."""
    if settings.places is not None or settings.caseload is None:
        return settings.places or 0
    capacities = read(settings.caseload).unique("caseload")["capacity"]
    return int(capacities.fill_null(settings.caseload_capacity).sum())


def assign(ctx: Context, as_of: date, students: pl.DataFrame) -> pl.DataFrame:
    """Add each student's adviser, caseload and its capacity, keeping the order.

    The closest row wins: one for the student in the course of their row, then any for the student,
    then one for that course. Students with no row share a caseload of their own.
    """
    settings = ctx.settings.outreach
    if settings.caseload is None:
        return students.with_columns(
            adviser=pl.lit(None, pl.String), caseload=pl.lit(""), capacity=pl.lit(None, pl.Int64)
        )
    rows = recognise(ctx, _spell_out(ctx, read(settings.caseload)))
    if len(skipped := rows.remove("known")["row"]):
        message = (
            f"{settings.caseload.name}, {name_rows(skipped)}: no such student or course is known, "
            "so the row was skipped; check the id."
        )
        ctx.report(Finding("caseload", "warning", message, rows=len(skipped), as_of=as_of))
    rows = rows.filter("known", pl.coalesce(WHO).is_not_null())
    _refuse(
        settings.caseload,
        rows.filter(pl.col("caseload") != pl.col("caseload").first().over(WHO)),
        "an earlier row puts this student or course in another caseload; keep one",
    )
    caseload_of = {(row[0], row[1]): row[2] for row in rows.select(*WHO, "caseload").iter_rows()}
    # Where all of a student's rows name other courses, the first of them is still their adviser.
    for (student, _), caseload in list(caseload_of.items()):
        if student is not None:
            caseload_of.setdefault((student, None), caseload)
    caseloads = [
        caseload_of.get((student, course))
        or caseload_of.get((student, None))
        or caseload_of.get((None, course), "")
        for student, course in students.select(WHO).iter_rows()
    ]
    return (
        students.with_columns(caseload=pl.Series(caseloads, dtype=pl.String))
        .join(
            rows.select("caseload", "adviser", "capacity").unique(),
            on="caseload",
            how="left",
            maintain_order="left",
        )
        .with_columns(pl.col("capacity").fill_null(settings.caseload_capacity))
    )


def record(ctx: Context, as_of: date) -> None:
    """Publish who is in each caseload, which decides whose folder of the report shows them.

    A faulty file must not cost everyone their scores.
    """
    # A row for a course takes in nobody once that course has ended.
    enrolments = ctx.db.query("outreach/caseload_candidates", as_of=as_of).with_columns(
        held_by="course_id", course_id=pl.when("is_running").then("course_id")
    )
    try:
        # Skipped rows are reported once, when the week's list is made.
        assigned = assign(replace(ctx, findings=[]), as_of, enrolments)
    except DataError as error:
        message = f"{error} Until then, the caseloads stay as they were."
        ctx.report(Finding("caseload", "warning", message, as_of=as_of))
        return
    typed = pl.col("caseload").str.strip_prefix("course ")
    course = pl.when(typed == pl.col("held_by").str.to_lowercase()).then("held_by").otherwise(typed)
    members = assigned.filter(pl.col("caseload") != "").select(
        "student_id", course_id="held_by", caseload=pl.coalesce("adviser", course)
    )
    ctx.db.execute("outreach/store_caseloads", members=members, as_of=as_of)


def _spell_out(ctx: Context, rows: pl.DataFrame) -> pl.DataFrame:
    """Repeat a row such as STAT* for each course that it matches and no closer row names.

    The closest row has the most characters that are not wildcards, and then comes first.
    """
    known = ctx.db.connection.table("courses").pl()["course_id"].to_list()
    patterns = rows.filter(
        pl.col("course_id").str.contains(r"[*?]"), ~pl.col("course_id").is_in(known)
    )
    matches = [
        (row, course, -len(pattern.replace("*", "").replace("?", "")))
        for row, pattern in patterns.select("row", "course_id").iter_rows()
        for course in known
        if fnmatchcase(course.lower(), pattern.lower().replace("[", "[[]"))
    ]
    schema = pl.Schema({"row": rows.schema["row"], "course": pl.String(), "distance": pl.Int64()})
    found = pl.DataFrame(matches, schema, orient="row")
    # A pattern that matches nothing stays as it is, and is reported as an unknown course.
    plain = rows.join(found, "row", how="anti")
    named = plain.select("student_id", lower=pl.col("course_id").str.to_lowercase())
    spelt = (
        patterns.join(found, "row")
        .with_columns(course_id="course", lower=pl.col("course").str.to_lowercase())
        .join(named, ["student_id", "lower"], how="anti", nulls_equal=True)
        .sort("distance", "row")
        .unique(WHO, keep="first")
    )
    return pl.concat([plain, spelt.select(rows.columns)]).sort("row", "course_id")


def _refuse(path: Path, faulty: pl.DataFrame, fault: str) -> None:
    if not faulty.is_empty():
        raise DataError(f"{path.name}, row {faulty['row'][0]}: {fault}.")
