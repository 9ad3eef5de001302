"""Reading the extracts that are new or have changed."""

import hashlib
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, get_args

import polars as pl
from pydantic import Field, field_validator

from stillhere.tasks.base.errors import DataError, SettingsError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.settings.ingest import Attribute
from stillhere.tasks.settings.section import ConfigPath, Day
from stillhere.tasks.settings.source import Source
from stillhere.tasks.sources.jade import attributes, dating, grades
from stillhere.tasks.sources.jade.cleaning import clean
from stillhere.tasks.sources.jade.columns import JadeColumns
from stillhere.tasks.sources.mapping import DateOrder
from stillhere.tasks.sources.tabular import find_files, short_name

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

_STAGED = [
    *("file", "row", "problem", "extract_date", "course_id", "student_id", "state"),
    *("enrolled_on", "withdrawn_on", "passed", "result_on", "gpa", "mark"),
    *("previous_attempts", "credits", "marked_withdrawn", "is_revision"),
]
_TOTALS = ["total", "totals", "grand total", "sum", "average", "mean", "moyenne"]


class JadeSource(Source):
    registrar: ClassVar[bool] = True
    continuous: ClassVar[bool] = False

    path: ConfigPath = Field(description="A CSV, xlsx or Parquet file, a folder or a glob.")
    course_id: str | None = Field(
        default=None, description="The course, for a file with no column for it."
    )
    columns: JadeColumns = Field(
        default=JadeColumns(), description="Headers that differ from Jade's."
    )
    grades: dict[str, str] = Field(
        default={},
        description="What other grades mean: pass, fail, withdrawn, refunded, unknown, or one of "
        "Jade's grades.",
    )
    pass_mark: float | None = Field(
        default=None, allow_inf_nan=False, description="The lowest numeric mark that passes."
    )
    pass_gpa: float = Field(
        default=1,
        allow_inf_nan=False,
        description="The fewest grade points that pass, for a row with nothing else.",
    )
    extract_date: Day | None = Field(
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

    def read(self, intake: "Intake") -> None:
        files = {short_name(path, self.path): path for path in find_files(self.path)}
        seen = dict(intake.state)
        changed = [
            name
            for name, path in files.items()
            if (intake.changed(path) and path not in intake.reread) or name not in seen
        ]
        # Successive extracts repeat their oddities, and the last word on each is enough.
        oddities: dict[str, Finding] = {}
        older_oddities: dict[str, Finding] = {}
        revised: set[str] = set()
        for name in changed:
            rows = self._read_file(intake, files[name], name, seen)
            oddities |= grades.findings(rows, name)
            if rows["is_revision"].any():
                revised.update(intake.state[name]["dates"])
        # Files of one date make up one extract, which is replaced whole.
        dates = {day for name in changed for day in intake.state[name]["dates"]}
        for name in sorted(files.keys() - changed):
            seen[name] = dating.keep_up(
                seen[name], [(seen.get(c), intake.state[c]) for c in changed]
            )
            if dates.intersection(seen[name]["dates"]) or files[name] in intake.reread:
                joins = not revised.isdisjoint(seen[name]["dates"])
                rows = self._read_file(intake, files[name], name, seen, joins_revision=joins)
                older_oddities |= grades.findings(rows, name)
        for finding in (older_oddities | oddities).values():
            intake.report(finding)
        for one, other, day in intake.db.query("sources/rival_extracts", source=intake.name).rows():
            raise DataError(
                f"{one} and {other} are both extracts of {day}, and they disagree; remove the "
                "older, or put each file's own date in its name."
            )

    def _read_file(
        self,
        intake: "Intake",
        path: Path,
        name: str,
        seen: dict[str, Any],
        *,
        joins_revision: bool = False,
    ) -> pl.DataFrame:
        """Stage a file, remember this version of it, and return its good rows."""
        audited = intake.settings.audit.attributes
        required = ["student_id"] if self.course_id else ["student_id", "course_id"]
        unwanted = [each for each in get_args(Attribute) if each not in audited]
        rows = self.columns.read(path, intake.name, required, unwanted).with_columns(
            file=pl.lit(name)
        )
        totals = rows["student_id"].str.to_lowercase().str.strip_chars(": ").is_in(_TOTALS)
        intake.exclude("a row of totals", int(totals.sum()))
        rows = clean(
            rows.remove(totals), name, self.course_id, self.date_order, intake.settings.timezone
        )

        digest = hashlib.sha256(path.read_bytes()).hexdigest()[:16]
        stated = rows.select(pl.max("extract_date")).item() or dating.date_in_name(
            name, self.date_order
        )
        day = stated or dating.date_of_version(name, digest, seen, self.extract_date, intake.today)
        is_revision = not stated and (
            joins_revision or dating.is_revision(name, digest, seen, self.extract_date)
        )
        rows = rows.with_columns(pl.col("extract_date").fill_null(day), is_revision=is_revision)
        rows = grades.outcomes(rows, self.grades, self.pass_mark, self.pass_gpa)
        good = rows.filter(pl.col("problem").is_null())
        self._report(intake, good, name, day)
        intake.add("records", rows.select(_STAGED))
        if audited:
            intake.add("attributes", attributes.groups(good, sorted(set(audited))))
        intake.state[name] = {
            "digest": digest,
            "dates": rows["extract_date"].unique().sort().cast(pl.String).to_list(),
            "undated_courses": [] if stated else sorted(set(good["course_id"].drop_nulls())),
            "setting": self.extract_date and self.extract_date.isoformat(),
        }
        return good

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
