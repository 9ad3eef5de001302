"""Reading the extracts that are new or have changed."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

import polars as pl
from pydantic import Field, ValidationInfo, field_validator, model_validator

from stillhere.tasks.base.errors import DataError, SettingsError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.ingest.memory import Version
from stillhere.tasks.settings.ingest import PROTECTED
from stillhere.tasks.settings.section import Day
from stillhere.tasks.settings.source import Bearing
from stillhere.tasks.sources.dates import has_instants
from stillhere.tasks.sources.mapping import DateOrder
from stillhere.tasks.sources.registrar import (
    as_read,
    attributes,
    background,
    codes,
    courses,
    dated_queries,
    dating,
    grades,
    whole_terms,
)
from stillhere.tasks.sources.registrar.cleaning import DATES, clean
from stillhere.tasks.sources.registrar.columns import INPUTS, RegistrarColumns
from stillhere.tasks.sources.registrar.doubts import Doubts
from stillhere.tasks.sources.registrar.systems import SYSTEMS, System
from stillhere.tasks.sources.table_source import TableSource
from stillhere.tasks.sources.zones import SITE_ZONE

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

_STAGED = [
    *("file", "row", "problem", "extract_date", "course_id", "student_id", "state"),
    *("enrolled_on", "withdrawn_on", "passed", "result_on", "gpa", "mark"),
    *("previous_attempts", "credits", "marked_withdrawn", "is_revision"),
    *("prior_gpa", "education_level", "programme", "faculty", "as_read"),
    *("grade", "course_credits", "module", "term", "section", "class_number"),
    *("start_date", "end_date", "credits_earned"),
]
_TOTALS = ["total", "totals", "grand total", "sum", "average", "mean", "moyenne"]
_JUDGED_BY = ("kind", "statuses", "grades", "pass_mark", "best_mark", "pass_gpa", "education")
Number = Annotated[float | None, Bearing.MENDED, Field(allow_inf_nan=False)]


class RegistrarSource(TableSource):
    registrar: ClassVar[bool] = True
    continuous: ClassVar[bool] = False

    course_id: Annotated[str | None, Bearing.FIXED] = Field(
        default=None, description="The course, for a file with no column for it."
    )
    columns: Annotated[RegistrarColumns, Bearing.FIXED] = Field(
        default=RegistrarColumns(), description="Headers that are not among the usual ones."
    )
    statuses: Annotated[
        dict[str, Literal["enrolled", "withdrawn", "dropped", "waitlisted"]], Bearing.MENDED
    ] = Field(
        default={},
        description="What other statuses mean: enrolled, withdrawn, dropped (left in time, and so "
        "no failure) or waitlisted.",
    )
    grades: Annotated[dict[str, str], Bearing.MENDED] = Field(
        default={},
        description="What other grades mean: pass, fail, withdrawn, dropped, refunded, unknown, or "
        "a grade such as B+, whose points they then have.",
    )
    pass_mark: Number = Field(default=None, description="The worst numeric mark that passes.")
    best_mark: Number = Field(
        default=None, description="The best mark there is. If below pass_mark, low is good."
    )
    pass_gpa: Number = Field(
        default=None, description="The fewest grade points that pass, for a row with nothing else."
    )
    education: Annotated[dict[str, Annotated[int, Field(ge=0, le=4)]], Bearing.MENDED] = Field(
        default={},
        description="The level of each prior qualification: 0 none, 1 below the usual entry, 2 the "
        "usual entry, 3 higher education, 4 postgraduate.",
    )
    extract_date: Annotated[Day | None, Bearing.WHERE_USED] = Field(
        default=None, description="The date of a file that has none in a column or in its name."
    )
    date_order: DateOrder = None

    @field_validator("statuses", "grades", mode="before")
    @classmethod
    def _has_distinct_codes(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        meant: dict[str, tuple[str, Any]] = {}
        for (key, meaning), code in zip(table.items(), codes.codes_of(table), strict=True):
            if isinstance(meaning, dict):
                raise ValueError(f'a code with a dot needs quotes; write "{key}.{min(meaning)}"')
            other, its = meant.setdefault(code, (key, meaning))
            if its != meaning:
                raise ValueError(f"{other} and {key} are one code with two meanings; remove one")
        return table

    @field_validator("statuses", mode="before")
    @classmethod
    def _in_any_case(cls, table: Any) -> Any:
        is_text = isinstance(table, dict) and all(isinstance(v, str) for v in table.values())
        return {key: meant.strip().lower() for key, meant in table.items()} if is_text else table

    @field_validator("grades")
    @classmethod
    def _known_meanings(cls, mapping: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        known = codes.like_grades(SYSTEMS[info.data["kind"]])
        for (grade, meaning), code in zip(
            mapping.items(), codes.codes_of(mapping.values()), strict=True
        ):
            if code not in known:
                raise ValueError(
                    f"{grade} cannot mean {meaning}; use pass, fail, withdrawn, dropped, refunded, "
                    "unknown or a grade such as B+, or put a status under statuses"
                )
        return mapping

    @model_validator(mode="after")
    def _has_a_direction(self) -> Self:
        if self.best_mark is not None and self.pass_mark in (None, self.best_mark):
            raise ValueError("best_mark needs a pass_mark that differs from it; set that")
        return self

    @property
    def system(self) -> System:
        return SYSTEMS[self.kind]

    @property
    def meanings(self) -> codes.Meanings:
        pass_gpa = self.system.pass_gpa if self.pass_gpa is None else self.pass_gpa
        return codes.Meanings(
            self.system, self.statuses, self.grades, self.pass_mark, self.best_mark, pass_gpa
        )

    @property
    def known_grades(self) -> list[str]:
        return as_read.as_kept(self.meanings.grades)

    @property
    def uses(self) -> dict[str, Bearing]:
        return {"timezone": Bearing.WHERE_USED, "audit.attributes": Bearing.WHERE_USED}

    def own_settings(self) -> Iterator[tuple[str, Bearing, Any]]:
        """An attribute's column comes and goes with [audit], which misreads nothing."""
        for key, bearing, value in super().own_settings():
            if key == "columns":
                headers = self.columns.model_dump(exclude_none=True)
                for name in {*PROTECTED, *(self.columns.model_extra or ())}:
                    yield f"columns.{name}", Bearing.WHERE_USED, headers.pop(name, None)
                value = sorted(headers.items()) or None
            yield key, bearing, value

    def reinterpret(self, intake: "Intake") -> None:
        if intake.differs(*_JUDGED_BY):
            meanings = self.meanings
            words = [*meanings.storable, *meanings.statuses]
            outcomes = partial(grades.outcomes, meanings=meanings, is_stored=True)
            as_read.restate(intake.db, intake.name, words, self.education, outcomes)

    def files(self, intake: "Intake") -> dict[str, Path]:
        if self.query and not self.url_env:
            dated = dated_queries.save(self.query, self.path, intake, self.date_order)
            if dated:
                return dated
        return super().files(intake)

    def read(self, intake: "Intake") -> None:
        attributes.note_misread(intake)
        files = self.files(intake)
        # An extract is too small to be stored in bulk by itself, and would be copied twice.
        with intake.db.transaction():
            self._read_files(intake, files)

    def _read_files(self, intake: "Intake", files: dict[str, Path]) -> None:
        versions = intake.memory.versions
        seen, reread = dict(versions), intake.files.reread
        changed = [
            name
            for name, path in files.items()
            if (intake.changed(path) and path not in reread) or name not in seen
        ]
        # Successive extracts repeat their oddities, and the last word on each is enough.
        oddities: dict[str, Finding] = {}
        older_oddities: dict[str, Finding] = {}
        revised: set[date] = set()
        doubts = Doubts(self.meanings, intake.name, intake.is_rehearsal)
        for name in changed:
            rows = self._read_file(intake, files[name], name, seen, doubts)
            oddities |= grades.findings(rows, name) | background.findings(rows, name)
            if rows["is_revision"].any():
                revised.update(versions[name].dates)
        # Files of one date make up one extract, which is replaced whole.
        dates = {day for name in changed for day in versions[name].dates}
        for name in sorted(files.keys() - changed):
            seen[name] = dating.keep_up(seen[name], [(seen.get(c), versions[c]) for c in changed])
            if dates.intersection(seen[name].dates) or files[name] in reread:
                joins = not revised.isdisjoint(seen[name].dates)
                rows = self._read_file(
                    intake, files[name], name, seen, doubts, joins_revision=joins
                )
                older_oddities |= grades.findings(rows, name) | background.findings(rows, name)
        for finding in (older_oddities | oddities).values():
            intake.report(finding)
        for question in doubts.questions():
            intake.ask(question)
        if not self.query:
            _confirm_rolls(intake, files, changed)
        for one, other, day in intake.db.query(
            "sources/rival_extracts", source=intake.source
        ).rows():
            raise DataError(
                f"{one} and {other} are both extracts of {day}, and they disagree; remove the "
                "older, or put each file's own date in its name."
            )

    def _read_file(
        self,
        intake: "Intake",
        path: Path,
        name: str,
        seen: dict[str, Version],
        doubts: Doubts,
        *,
        joins_revision: bool = False,
    ) -> pl.DataFrame:
        """Stage a file, remember this version of it, and return its good rows."""
        audited = sorted(set(intake.settings.audit.attributes))
        rows = self._table(intake, path, name, audited, doubts)
        rows = attributes.set_aside(rows, audited).with_columns(file=pl.lit(name))
        self._note_use(intake, rows)
        rows = background.read(rows, self.education)
        totals = rows["student_id"].str.to_lowercase().str.strip_chars(": ").is_in(_TOTALS)
        intake.exclude("a row of totals", int(totals.sum()))
        rows = clean(rows.remove(totals), name, self.date_order, intake.settings.timezone)

        content = intake.files.content(path)
        stated = rows.select(pl.max("extract_date")).item() or dating.date_in_name(
            name, self.date_order
        )
        day = stated or dating.date_of_version(intake, name, content, seen, self.extract_date)
        is_revision = not stated and (
            joins_revision or dating.is_revision(name, content, seen, self.extract_date)
        )
        rows = rows.with_columns(pl.col("extract_date").fill_null(day), is_revision=is_revision)
        rows = whole_terms.with_results(rows)
        rows = grades.outcomes(rows.with_columns(as_read.of(rows)), doubts.meanings)
        rows = courses.with_dates(rows, intake.settings)
        good = rows.filter(pl.col("problem").is_null())
        if self.query:
            dated_queries.refuse_stacked(good, name)
        self._report(intake, good, name, day)
        doubts.note(good, name, intake.memory.columns)
        intake.add("records", rows.select(_STAGED))
        intake.add_titles(good.select("course_id", title="course_title"))
        if audited:
            attributes.stage(intake, good, audited)
        intake.memory.versions[name] = Version(
            content=content,
            dates=rows["extract_date"].unique().sort().to_list(),
            setting=self.extract_date,
            undated_courses=[] if stated else sorted(set(good["course_id"].drop_nulls())),
            saved_at=seen[name].saved_at if name in seen else None,
        )
        return good

    def _table(
        self, intake: "Intake", path: Path, name: str, audited: list[str], doubts: Doubts
    ) -> pl.DataFrame:
        """A file's rows as text, each with its course. The memory gets the headers in use."""
        stated = dict(self.columns)
        absent = [key for key, header in stated.items() if header == ""]
        unwanted = [*absent, *(each for each in PROTECTED if each not in audited)]
        columns, headers = self.columns.of(self.system, audited), intake.memory.columns
        read = partial(columns.read, path, intake.name, unwanted=unwanted, taken=headers)
        blanks = dict.fromkeys(absent, pl.lit(None, pl.String))
        rows = read(["student_id"]).with_columns(**blanks)
        named = [key for key, header in stated.items() if header]
        # One course's file may well have a column such as Subject or CRN.
        found = [k for k in headers if not self.course_id or k in named or k not in courses.PARTS]
        used = courses.naming_columns(found, named, "subject" in self.system.columns)
        if not used and not self.course_id and whole_terms.are_in(headers, absent):
            rows = columns.of_whole_terms().read(
                path, intake.name, ["student_id", "term"], unwanted, taken=headers
            )
            return whole_terms.identify(rows.with_columns(**blanks), name, intake.name)
        # Reading it again gives the usual message about a column that is missing.
        if not used and not self.course_id:
            read(["student_id", "number" if "subject" in headers else "course_id"])
        if used and used.isdisjoint({"course_id", "term"}) and "term" not in absent:
            read(["student_id", "term"])
        if "class_number" in used and used.isdisjoint({"course_id", "subject"}):
            message = (
                f"{name} gives class numbers alone, so no course can be compared with its module "
                "in other terms. Add each row's subject and course number."
            )
            intake.report(Finding("no_modules", "warning", message))
        if "course_id" in used and "term" in headers.keys() - used:
            doubts.note_terms(rows.select("course_id", "term"), headers["term"], intake.settings)
        if self.system.needs_status and "status" not in absent and not rows["status"].count():
            doubts.note_no_status(name, rows.height)
        for key in {"course_id", *courses.PARTS} - used:
            headers.pop(key, None)
        before = intake.before.columns
        if intake.differs("kind") and any(headers.get(key) != before[key] for key in before):
            intake.misread.add("kind")
        return courses.identify(rows, used, self.course_id)

    def _note_use(self, intake: "Intake", rows: pl.DataFrame) -> None:
        if has_instants(rows.select(*DATES)):
            intake.use(SITE_ZONE)
        intake.use("inputs", [name for name in INPUTS if rows[name].count()])
        # An extract that is read again is stored as it was read.
        if intake.has_older_rows and (intake.before.is_only_copy or not intake.has_all_it_had()):
            for setting in _JUDGED_BY:
                intake.use(setting)
            intake.use("grades", [*as_read.codes(rows).drop_nulls().unique(), *self.grades])
            intake.use("statuses", [*rows["status"].drop_nulls().unique(), *self.statuses])
            intake.use(
                "education", [*rows["prior_education"].drop_nulls().unique(), *self.education]
            )

    def _report(self, intake: "Intake", good: pl.DataFrame, name: str, day: date) -> None:
        if good["unjudged"].sum() > max(good["passed"].count(), good.height / 2):
            raise SettingsError(
                f"{name} has marks and no grades; set pass_mark under [sources.{intake.name}]."
            )
        intake.report(
            Finding(
                "extract",
                "info" if good.height else "warning",
                f"{name} is an extract of {day}, with {good['passed'].count():,} results in "
                f"{good.height:,} usable rows.",
                rows=good.height,
            )
        )


def _confirm_rolls(intake: "Intake", files: dict[str, Path], changed: list[str]) -> None:
    """A file saved again with the same rows is no new extract, but shows that they still hold."""
    yesterday = intake.today - timedelta(days=1)
    for name, path in files.items():
        version, saved_at = intake.memory.versions[name], path.stat().st_mtime
        if name not in changed and saved_at > (version.saved_at or saved_at):
            intake.memory.confirmed |= dict.fromkeys(version.undated_courses, yesterday)
        version.saved_at = saved_at
