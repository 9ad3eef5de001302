"""Reading the extracts that are new or have changed."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import polars as pl
from pydantic import Field, field_validator

from stillhere.tasks.base.errors import DataError, SettingsError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.ingest.memory import Version
from stillhere.tasks.settings.ingest import PROTECTED
from stillhere.tasks.settings.section import Day
from stillhere.tasks.settings.source import Bearing
from stillhere.tasks.sources.dates import has_instants
from stillhere.tasks.sources.mapping import DateOrder
from stillhere.tasks.sources.registrar import as_read, attributes, background, dating, grades
from stillhere.tasks.sources.registrar.cleaning import DATES, clean
from stillhere.tasks.sources.registrar.columns import INPUTS, RegistrarColumns
from stillhere.tasks.sources.table_source import TableSource
from stillhere.tasks.sources.zones import SITE_ZONE

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

_STAGED = [
    *("file", "row", "problem", "extract_date", "course_id", "student_id", "state"),
    *("enrolled_on", "withdrawn_on", "passed", "result_on", "gpa", "mark"),
    *("previous_attempts", "credits", "marked_withdrawn", "is_revision"),
    *("prior_gpa", "education_level", "programme", "faculty", "as_read"),
]
_TOTALS = ["total", "totals", "grand total", "sum", "average", "mean", "moyenne"]
_JUDGED_BY = ("kind", "grades", "pass_mark", "pass_gpa", "education")
PassGpa = Annotated[
    float | None,
    Bearing.MENDED,
    Field(
        allow_inf_nan=False,
        description="The fewest grade points that pass, for a row with nothing else.",
    ),
]


class RegistrarSource(TableSource):
    registrar: ClassVar[bool] = True
    continuous: ClassVar[bool] = False
    meanings: ClassVar[dict[str, str]] = grades.WORDS

    course_id: Annotated[str | None, Bearing.FIXED] = Field(
        default=None, description="The course, for a file with no column for it."
    )
    columns: Annotated[RegistrarColumns, Bearing.FIXED] = Field(
        default=RegistrarColumns(), description="Headers that are not among the usual ones."
    )
    grades: Annotated[dict[str, str], Bearing.MENDED] = Field(
        default={},
        description="What other grades mean: pass, fail, withdrawn, refunded, unknown, or one of "
        "Jade's grades.",
    )
    pass_mark: Annotated[float | None, Bearing.MENDED] = Field(
        default=None, allow_inf_nan=False, description="The lowest numeric mark that passes."
    )
    pass_gpa: PassGpa = None
    education: Annotated[dict[str, Annotated[int, Field(ge=0, le=4)]], Bearing.MENDED] = Field(
        default={},
        description="The level of each prior qualification: 0 none, 1 below the usual entry, 2 the "
        "usual entry, 3 higher education, 4 postgraduate.",
    )
    extract_date: Annotated[Day | None, Bearing.WHERE_USED] = Field(
        default=None, description="The date of a file that has none in a column or in its name."
    )
    date_order: DateOrder = None

    @field_validator("grades")
    @classmethod
    def _known_meanings(cls, mapping: dict[str, str]) -> dict[str, str]:
        for grade, meaning in mapping.items():
            if meaning.strip().upper() not in grades.MEANINGS:
                raise ValueError(
                    f"{grade} cannot mean {meaning}; use pass, fail, withdrawn, refunded, "
                    "unknown or a grade such as B+"
                )
        return mapping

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
            words = [*self.meanings, *self.grades]
            outcomes = partial(self._outcomes, is_stored=True)
            as_read.restate(intake.db, intake.name, words, self.education, outcomes)

    def read(self, intake: "Intake") -> None:
        attributes.note_misread(intake)
        files, versions = self.files(intake), intake.memory.versions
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
        for name in changed:
            rows = self._read_file(intake, files[name], name, seen)
            oddities |= grades.findings(rows, name) | background.findings(rows, name)
            if rows["is_revision"].any():
                revised.update(versions[name].dates)
        # Files of one date make up one extract, which is replaced whole.
        dates = {day for name in changed for day in versions[name].dates}
        for name in sorted(files.keys() - changed):
            seen[name] = dating.keep_up(seen[name], [(seen.get(c), versions[c]) for c in changed])
            if dates.intersection(seen[name].dates) or files[name] in reread:
                joins = not revised.isdisjoint(seen[name].dates)
                rows = self._read_file(intake, files[name], name, seen, joins_revision=joins)
                older_oddities |= grades.findings(rows, name) | background.findings(rows, name)
        for finding in (older_oddities | oddities).values():
            intake.report(finding)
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
        *,
        joins_revision: bool = False,
    ) -> pl.DataFrame:
        """Stage a file, remember this version of it, and return its good rows."""
        audited = sorted(set(intake.settings.audit.attributes))
        required = ["student_id"] if self.course_id else ["student_id", "course_id"]
        unwanted = [each for each in PROTECTED if each not in audited]
        rows = self.columns.with_attributes(audited).read(path, intake.name, required, unwanted)
        rows = attributes.set_aside(rows, audited).with_columns(file=pl.lit(name))
        self._note_use(intake, rows)
        rows = background.read(rows, self.education)
        totals = rows["student_id"].str.to_lowercase().str.strip_chars(": ").is_in(_TOTALS)
        intake.exclude("a row of totals", int(totals.sum()))
        rows = clean(
            rows.remove(totals), name, self.course_id, self.date_order, intake.settings.timezone
        )

        content = intake.files.content(path)
        stated = rows.select(pl.max("extract_date")).item() or dating.date_in_name(
            name, self.date_order
        )
        day = stated or dating.date_of_version(intake, name, content, seen, self.extract_date)
        is_revision = not stated and (
            joins_revision or dating.is_revision(name, content, seen, self.extract_date)
        )
        rows = rows.with_columns(pl.col("extract_date").fill_null(day), is_revision=is_revision)
        rows = self._outcomes(rows.with_columns(as_read.of(rows)))
        good = rows.filter(pl.col("problem").is_null())
        self._report(intake, good, name, day)
        intake.add("records", rows.select(_STAGED))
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

    def _outcomes(self, rows: pl.DataFrame, *, is_stored: bool = False) -> pl.DataFrame:
        scale = self.meanings, self.grades, self.pass_mark, self.pass_gpa
        return grades.outcomes(rows, *scale, is_stored=is_stored)

    def _note_use(self, intake: "Intake", rows: pl.DataFrame) -> None:
        if has_instants(rows.select(*DATES)):
            intake.use(SITE_ZONE)
        intake.use("inputs", [name for name in INPUTS if rows[name].count()])
        # An extract that is read again is stored as it was read.
        if intake.has_older_rows and (intake.before.is_only_copy or not intake.has_all_it_had()):
            for setting in _JUDGED_BY:
                intake.use(setting)
            intake.use("grades", [*as_read.codes(rows).drop_nulls().unique(), *self.grades])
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


class JadeSource(RegistrarSource):
    meanings: ClassVar[dict[str, str]] = grades.MEANINGS

    pass_gpa: PassGpa = 1
