"""Charts of how well failure was foreseen."""

from collections.abc import Iterator

import polars as pl

from stillhere.tasks.delivery.report.charts import TONES, Axis, Chart, Tone, layer
from stillhere.tasks.delivery.report.evidence.answers import Tested
from stillhere.tasks.scoring.metrics.scorers import LABELS, P_FAIL, SIMPLE_RULES

# Only these are charted. The other models may have been tested on fewer students.
_COMPARED = (P_FAIL.name, *SIMPLE_RULES)
# The weakest rule comes last, and is grey.
_TONES: dict[str, Tone] = dict(zip(_COMPARED, [*TONES, "guide"], strict=True))
# By the heading that they stand under. Version 0.1.0 tested cold_start, and its figures remain.
SCORERS = {
    "In use": {P_FAIL.name: P_FAIL.label},
    "Simple rules": {name: LABELS[name] for name in SIMPLE_RULES}
    | {"cold_start": "Activity and missed work"},
    "Other models": {name: label for name, label in LABELS.items() if name not in _COMPARED},
}


def comparison(tested: Tested) -> Iterator[Chart]:
    auroc = tested.metrics.filter(pl.col("scorer").is_in(_COMPARED), metric="auroc")
    auroc = auroc.with_columns(name=pl.col("scorer").replace(LABELS))
    overall = auroc.filter(pl.col("week").is_null()).sort("value", "name", descending=True)
    if not overall.is_empty():
        yield Chart(
            "Against simple rules",
            "AUROC is how often a student who failed was ranked above one who passed. "
            "0.5 is a coin toss, and 1 is perfect. In weeks before any work is due or marked, a "
            "rule that needs it counts as a coin toss.",
            Axis("AUROC", start=min(0.5, *overall["value"].to_list()), end=1),
            Axis("", "category"),
            [
                layer("points", "AUROC", overall, x="value", y="name"),
                layer("whiskers", "95% range", overall, y="name", low="low", high="high"),
            ],
        )
    weekly = auroc.drop_nulls("week")
    if not weekly.is_empty():
        yield Chart(
            "Week by week",
            "How well each ranks students as a course goes on. Higher is better.",
            Axis("Teaching week", "count"),
            Axis("AUROC"),
            [
                layer("line", LABELS[name], weekly.filter(scorer=name), tone, x="week", y="value")
                for name, tone in _TONES.items()
            ],
        )


def calibration(tested: Tested) -> Iterator[Chart]:
    if (bands := tested.bands).is_empty() or tested.share_assumed == 1:
        return
    left_out = " Scores made before any results were known are left out."
    diagonal = pl.DataFrame({"share": [0.0, 1.0]})
    yield Chart(
        "Does 70% mean 70%?",
        "Calibration: each point is a group of students with similar scores. Above the line, "
        f"more of them failed than was predicted.{left_out if tested.share_assumed else ''}",
        Axis("Predicted not to pass", "percent", 0, 1),
        Axis("Did not pass", "percent", 0, 1),
        [
            layer("line", "Perfect", diagonal, "guide", x="share", y="share"),
            layer("points", "Observed", bands, x="predicted", y="observed"),
            layer("whiskers", "95% range", bands, x="predicted", low="low", high="high"),
        ],
    )
