"""The Open University Learning Analytics Dataset (Kuzilek, Hlosta and Zdrahal, 2017).

It is both the activity source and the registrar of its own courses.
"""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar

import polars as pl
from pydantic import Field

from stillhere import sql
from stillhere.tasks.base.errors import DataError
from stillhere.tasks.settings.section import ConfigPath
from stillhere.tasks.settings.source import Bearing, Source
from stillhere.tasks.sources.header import Columns
from stillhere.tasks.sources.tabular import read_table, scan_table, table_name, tables_in

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

COURSE = ["code_module", "code_presentation"]
COLUMNS = {
    "courses": [*COURSE, "module_presentation_length"],
    "studentInfo": [
        *COURSE,
        *("id_student", "final_result", "highest_education"),
        *("num_of_prev_attempts", "studied_credits"),
    ],
    "studentRegistration": [*COURSE, "id_student", "date_registration", "date_unregistration"],
    "assessments": [*COURSE, "id_assessment", "assessment_type", "date", "weight"],
    "studentAssessment": ["id_assessment", "id_student", "date_submitted", "is_banked", "score"],
    "vle": ["id_site", "activity_type"],
    "studentVle": [*COURSE, "id_student", "id_site", "date", "sum_click"],
}
ATTRIBUTES = {
    "age": "age_band",
    "gender": "gender",
    "disability": "disability",
    "deprivation": "imd_band",
    "region": "region",
}
START_MONTHS = {"B": 2, "J": 10}
# Registration opens about a year before day 0.
DAYS = range(-1_000, 1_100)


class OuladSource(Source):
    priority: ClassVar[int] = 30
    whole: ClassVar[bool] = True

    path: Annotated[ConfigPath, Bearing.NONE] = Field(
        description="A folder of the seven OULAD tables, CSV or Parquet."
    )

    @property
    def uses(self) -> dict[str, Bearing]:
        return {"timezone": Bearing.MENDED, "audit.attributes": Bearing.MENDED}

    def read(self, intake: "Intake") -> None:
        files = {name: self._file(name) for name in COLUMNS}
        if not intake.changed(*files.values()):
            return
        tables = {
            name: _read(files[name], COLUMNS[name]) for name in COLUMNS.keys() - {"studentVle"}
        }
        inputs = {
            "days": _days(tables["courses"], intake.settings.timezone),
            "oulad_courses": tables["courses"],
            "oulad_assessments": tables["assessments"],
            "student_info": tables["studentInfo"],
            "student_registration": tables["studentRegistration"],
            "student_assessment": tables["studentAssessment"],
        }
        for table in ("lms_courses", "records", "assessments", "submissions", "marks"):
            query = f"sources/oulad/{table}"
            intake.add(table, intake.db.query(query, **sql.pick(query, inputs)))
        for attribute in intake.settings.audit.attributes:
            if attribute in ATTRIBUTES:
                intake.add("attributes", _attribute(files["studentInfo"], attribute))

        clicks = files["studentVle"]
        columns = Columns(clicks.name, COLUMNS["studentVle"], [])
        with scan_table(intake.db.connection, clicks, columns) as student_vle:
            events = intake.db.relation(
                "sources/oulad/events",
                student_vle=student_vle.project("* RENAME (problem AS ragged)"),
                vle=tables["vle"],
                days=inputs["days"],
                origin=pl.DataFrame({"file": clicks.name}),
            )
            intake.add("events", events)

    def _file(self, name: str) -> Path:
        found = [path for path in tables_in(self.path) if table_name(path) == name.lower()]
        if not found:
            raise DataError(f"{self.path} has no {name}.csv or {name}.parquet; add that table.")
        if len(found) > 1:
            raise DataError(
                f"{self.path} has both {found[0].name} and {found[1].name}; remove one."
            )
        return found[0]


def _read(file: Path, columns: list[str]) -> pl.DataFrame:
    table = read_table(file, columns)
    return table.with_columns(pl.col(columns).replace("?", None), file=pl.lit(file.name))


def _days(courses: pl.DataFrame, timezone: str) -> pl.DataFrame:
    """For each presentation and day number, the date and its local noon in Unix seconds."""
    starts = {}
    for file, row, code in courses.select("file", "row", "code_presentation").rows():
        year, letter = (code or "")[:4], (code or "")[4:].upper()
        if not (year.isdigit() and year > "1990" and letter in START_MONTHS):
            raise DataError(f"{file}, row {row}: write code_presentation like 2014B or 2014J.")
        starts[code] = date(int(year), START_MONTHS[letter], 1)
    noon = pl.col("date").cast(pl.Datetime) + pl.duration(hours=12)
    return (
        pl.DataFrame(
            list(starts.items()), {"code_presentation": pl.String, "start": pl.Date}, orient="row"
        )
        .join(pl.DataFrame({"day": DAYS}), how="cross")
        .select("code_presentation", "day", date=pl.col("start") + pl.duration(days="day"))
        .with_columns(noon=noon.dt.replace_time_zone(timezone).dt.epoch("s"))
    )


def _attribute(file: Path, attribute: str) -> pl.DataFrame:
    column = ATTRIBUTES[attribute]
    return _read(file, [*COURSE, "id_student", column]).select(
        "file",
        "row",
        course_id=pl.concat_str(COURSE, separator="-"),
        student_id="id_student",
        attribute=pl.lit(attribute),
        # One deprivation band has lost its per cent sign.
        value=pl.col(column).replace("10-20", "10-20%"),
    )
