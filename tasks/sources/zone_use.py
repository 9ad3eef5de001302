"""Noting whether a source's rows needed a time zone, so that only those mind a change to it."""

from typing import TYPE_CHECKING

import polars as pl

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

SITE_ZONE = "settings.timezone"
# A Unix time, or a time with its offset.
INSTANT = r"(?i)^\d{9,13}(\.\d+)?$|:\d\d.*(z|utc|gmt|[+-]\d\d(:?\d\d)?)$"
_NAMES_A_ZONE = r":\d\d.*[A-Z]{3}|:\d\d.*[a-z]/[A-Z]"


def of_times(intake: "Intake", texts: pl.DataFrame, own_zone: str | None) -> None:
    """For texts that become instants. A date with no time is a day at the university."""
    local = _cells(texts).filter(~pl.first().str.contains(INSTANT)).to_series()
    if len(local):
        intake.use("timezone")
        if not own_zone or not local.str.contains(r"\d[:h]\d").all():
            intake.use(SITE_ZONE)


def of_days(intake: "Intake", texts: pl.DataFrame) -> None:
    """For texts that become days at the university."""
    if _cells(texts).to_series().str.contains(f"{_NAMES_A_ZONE}|{INSTANT}").any():
        intake.use(SITE_ZONE)


def _cells(texts: pl.DataFrame) -> pl.DataFrame:
    return pl.concat(texts.cast(pl.String).get_columns()).drop_nulls().to_frame()
