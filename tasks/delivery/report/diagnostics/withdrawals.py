"""When students left the finished courses. Only a course's own withdrawals bear its name."""

from collections.abc import Iterator

import polars as pl

from stillhere.tasks.delivery.report.charts import TONES, Axis, Chart, Layer, layer

_DAY = Axis("Day of the course", "count")


def observed(days: pl.DataFrame) -> Iterator[Chart]:
    if not days.is_empty():
        yield Chart(
            "Share still enrolled",
            "Each course's own withdrawals (Kaplan-Meier). The lower a line ends, the larger the "
            "share that left. Each module is shown by its offering with most withdrawals, for up "
            f"to {len(TONES)} modules.",
            _DAY,
            Axis("Still enrolled", "percent"),
            _lines(days, "kaplan_meier"),
        )


def hazards(days: pl.DataFrame) -> Iterator[Chart]:
    if not days.is_empty():
        yield Chart(
            "Hazard shapes",
            "Fitted EWW curves. A peak is when students are likeliest to leave. A course with few "
            "withdrawals has no curve of its own, and is pooled with others.",
            _DAY,
            Axis("Leaving per day", "percent", start=0),
            _lines(days, "hazard"),
        )


def _lines(days: pl.DataFrame, column: str) -> list[Layer]:
    return [
        layer("line", rows["label"][0], rows, tone, x="day", y=column)
        for rows, tone in zip(days.partition_by("label"), TONES, strict=False)
    ]
