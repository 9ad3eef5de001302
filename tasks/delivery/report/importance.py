"""Charts of what a model leans on, from feature_importance."""

import polars as pl

from stillhere.tasks.delivery.report.charts import Axis, Chart, layer
from stillhere.tasks.scoring.risk.baselines import PAPER_FEATURES

ORDER = "kind, importance DESC, label"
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


def charts(features: pl.DataFrame, *kinds: str) -> list[Chart]:
    found = []
    for kind in kinds:
        title, caption, axis = _IMPORTANCE[kind]
        if len(top := features.filter(kind=kind).head(FEATURES_SHOWN)):
            bars = layer("bars", axis.label, top, x="importance", y="label")
            found.append(Chart(title, caption, axis, Axis("", "category"), [bars]))
    return found


def attributes_tried(features: pl.DataFrame) -> list[str]:
    """The protected attributes in the paper's experiment."""
    return sorted(set(features.filter(kind="paper_impurity")["feature"]) - PAPER_FEATURES.keys())
