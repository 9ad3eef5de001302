"""Protected attributes, reduced to the groups that the audit compares."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import polars as pl

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.settings.ingest import PROTECTED
from stillhere.tasks.sources.registrar.codes import number
from stillhere.tasks.sources.registrar.columns import INPUTS

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

_AGE_BANDS = {20: "under 20", 25: "20-24", 35: "25-34", 120: "35 and over"}
# Such as 20-24 or over 55, and so never a date of birth.
_BAND = r"^\D{0,10}\d\d?(\D{1,4}\d\d)?\D{0,12}$"
# Anything longer, or an address, was typed by the student.
_LABEL = r"^[^@]{1,50}$"
_MOST_GROUPS = 20
_ASIDE = "audit:"


def set_aside(rows: pl.DataFrame, attributes: Sequence[str]) -> pl.DataFrame:
    """Copy the attributes' text to where nothing else changes it, and take it from the models."""
    return rows.with_columns(
        *(pl.col(name).alias(_ASIDE + name) for name in attributes),
        *(pl.lit(None, pl.String).alias(name) for name in INPUTS if name in attributes),
    )


def stage(intake: "Intake", rows: pl.DataFrame, attributes: Sequence[str]) -> None:
    if rows.is_empty():
        return
    file, most = rows["file"][0], max(_MOST_GROUPS, rows["student_id"].n_unique() / 2)
    for name in sorted(set(attributes) - set(PROTECTED)):
        values = rows[_ASIDE + name].drop_nulls().n_unique()
        if values > most:
            raise DataError(
                f"In {file}, most students have a value of {name} of their own, so it makes no "
                "groups; put its values in bands, or take it out of [audit]."
            )
        if not values:
            message = (
                f"{file} has nothing for {name}, which is listed under [audit]; if it has such a "
                f'column, set columns = {{ {name} = "its header" }} for the source.'
            )
            intake.report(Finding("attribute_absent", "warning", message))
    groups = _groups(rows, attributes)
    intake.use("attributes", groups["attribute"].unique())
    intake.add("attributes", groups)


def note_misread(intake: "Intake") -> None:
    """Stored groups may have come from another column, or a new attribute have been an input."""
    for name in intake.settings.audit.attributes:
        if intake.differs(f"columns.{name}") and intake.has_used("attributes", name):
            intake.misread.add(f"columns.{name}")
        if intake.has_used("inputs", name):
            intake.misread.add("audit.attributes")


def _groups(rows: pl.DataFrame, attributes: Sequence[str]) -> pl.DataFrame:
    """One row per record and attribute that it has a value for."""
    value = pl.col("value")
    years = number(value)
    band = pl.coalesce(
        *(
            pl.when(years.is_between(1, top, "left")).then(pl.lit(name))
            for top, name in _AGE_BANDS.items()
        ),
        pl.when(years.is_null() & value.str.contains(_BAND)).then(value),
    )
    label = (
        pl.when(value.str.contains(_LABEL))
        .then(value.str.strip_suffix("."))
        .otherwise(pl.lit("other"))
    )
    stated = (
        rows.sort("extract_date", "row")
        .unpivot(
            [_ASIDE + name for name in attributes],
            index=["file", "row", "course_id", "student_id"],
            variable_name="title",
            value_name="text",
        )
        .drop_nulls()
    )
    # There are few distinct texts, so each is read once.
    groups = (
        stated.select("title", "text")
        .unique()
        .with_columns(attribute=pl.col("title").str.strip_prefix(_ASIDE), value="text")
        .with_columns(value=pl.when(pl.col("attribute") == "age").then(band).otherwise(label))
        .drop_nulls()
        .with_columns(value.min().over("attribute", value.str.to_lowercase()))
    )
    return stated.join(groups, on=["title", "text"], maintain_order="left").drop("title", "text")
