"""Charts of how well failure was foreseen, and by what."""

from collections.abc import Iterator

import polars as pl

from stillhere.tasks.delivery.report.charts import TONES, Axis, Chart, layer
from stillhere.tasks.scoring.metrics.scorers import LABELS

# Version 0.1.0 tested a rule that is gone, and its figures stay published.
SCORERS = LABELS | {"cold_start": "Activity and missed work"}
_WEEKLY = ("p_fail", "forest", "active_days", "clicks", "missed_work")
FEATURES_SHOWN = 12
_LOST = Axis("AUROC lost")
_IMPURITY = Axis("Share of impurity", "percent", start=0)
_IMPORTANCE = {
    "topic_permutation": (
        "By topic",
        "How much worse the ranking gets when related measures are shuffled together.",
        _LOST,
    ),
    "permutation": (
        "By single measure",
        "A measure that others can stand in for counts for little here.",
        _LOST,
    ),
    "impurity": (
        "By impurity",
        "How much the random forest uses each measure. This favours measures with many values.",
        _IMPURITY,
    ),
    "paper_impurity": (
        "The paper's experiment, by impurity",
        "How much its small forest uses each measure. It scores nobody.",
        _IMPURITY,
    ),
    "paper_permutation": (
        "The paper's experiment, by shuffling",
        "The same small forest, with each measure shuffled in turn.",
        _LOST,
    ),
}


def comparison(metrics: pl.DataFrame) -> Iterator[Chart]:
    auroc = metrics.filter(metric="auroc").with_columns(name=pl.col("scorer").replace(SCORERS))
    overall = auroc.filter(pl.col("week").is_null()).sort("value", "name", descending=True)
    if not overall.is_empty():
        yield Chart(
            "Against simple rules",
            "AUROC is how often a student who failed was ranked above one who passed. "
            "0.5 is a coin toss, and 1 is perfect.",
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
                layer("line", SCORERS[name], weekly.filter(scorer=name), tone, x="week", y="value")
                for name, tone in zip(_WEEKLY, TONES, strict=True)
            ],
        )


def calibration(bands: pl.DataFrame) -> Iterator[Chart]:
    if bands.is_empty():
        return
    diagonal = pl.DataFrame({"share": [0.0, 1.0]})
    yield Chart(
        "Does 70% mean 70%?",
        "Calibration: each point is a group of students with similar scores. Above the line, "
        "more of them failed than was predicted.",
        Axis("Predicted not to pass", "percent", 0, 1),
        Axis("Did not pass", "percent", 0, 1),
        [
            layer("line", "Perfect", diagonal, "guide", x="share", y="share"),
            layer("points", "Observed", bands, x="predicted", y="observed"),
            layer("whiskers", "95% range", bands, x="predicted", low="low", high="high"),
        ],
    )


def importance(features: pl.DataFrame) -> Iterator[Chart]:
    for kind, (title, caption, axis) in _IMPORTANCE.items():
        top = features.filter(kind=kind).head(FEATURES_SHOWN)
        if not top.is_empty():
            bars = layer("bars", axis.label, top, x="importance", y="label")
            yield Chart(title, caption, axis, Axis("", "category"), [bars])
