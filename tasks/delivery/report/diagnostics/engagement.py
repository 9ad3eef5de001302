"""Charts of the (T, X) search, and of the posterior at the chosen cell."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from stillhere.tasks.delivery.report.charts import TONES, Axis, Chart, Layer, layer
from stillhere.tasks.delivery.report.pages import between, percent

RECIPES = {"active_days": "active days", "clicks": "clicks"}
BINS = 15
# A parameter whose interval spans more than this is drawn on a log scale.
WIDE_RATIO = 10
_PARAMETERS = {
    "r": ("r: shape of activity rates", "Higher means that students are more alike in activity."),
    "alpha": ("α: scale of activity rates", "Higher means that students are active less often."),
    "s": ("s: shape of leaving rates", "Higher means that students are more alike in leaving."),
    "beta": ("β: scale of leaving rates", "Higher means that students stay longer."),
}
_BY_WEEK = {
    "recall": "Recall",
    "share_flagged": "Share of the class flagged",
    "auroc": "AUROC",
    "top_recall": "Recall, flagging a fixed share",
}
_WEEK = Axis("Teaching week (T)", "count")


def search(cells: pl.DataFrame, choices: pl.DataFrame) -> Iterator[Chart]:
    """For each recipe, a heat map, and one threshold week by week. A star marks the choice."""
    by_paper = choices["rule"].first() == "paper"
    measure, name = ("recall", "Recall") if by_paper else ("early_recall", "Early recall")
    overall = choices.filter(pl.col("module").is_null())
    maps, lines = [], []
    for recipe, words in RECIPES.items():
        rows = cells.filter(recipe=recipe)
        if rows.is_empty():
            continue
        # A course tries thresholds of its own, so the choice on all courses may not be among them.
        chosen = (
            rows.join(overall, "recipe")
            .filter(week=pl.col("recommended_week"))
            .sort((pl.col("threshold") - pl.col("threshold_right")).abs(), "threshold")
            .head(1)
        )
        best = rows.sort(measure, "auroc", descending=True, maintain_order=True)
        threshold = (chosen if len(chosen) else best)["threshold"][0]
        maps.append(
            Chart(
                f"Heat map, counting {words}",
                "Recall is the share of failing students who were flagged."
                if by_paper
                else "Darker cells catch more failing students than chance would, with more of the "
                "course left to help them in.",
                _WEEK,
                Axis("Threshold in clicks (X)", "category"),
                [
                    layer("cells", name, rows, x="week", y="threshold", value=measure),
                    layer(
                        "star",
                        "The choice on all courses",
                        chosen,
                        "guide",
                        x="week",
                        y="threshold",
                    ),
                ],
                value=Axis(name, start=min(cells[measure]), end=max(cells[measure])),
            )
        )
        weeks = rows.filter(threshold=threshold)
        lines.append(
            Chart(
                f"Recall and AUROC by week, counting {words}",
                f"With X = {threshold}, flagging P(alive) under 0.5. Recall means little unless "
                "it is well above the share flagged.",
                _WEEK,
                Axis("", start=0, end=1),
                [
                    layer("line", label, weeks, tone, x="week", y=column)
                    for (column, label), tone in zip(_BY_WEEK.items(), TONES, strict=False)
                ],
            )
        )
    yield from maps + lines


def posteriors(quantities: pl.DataFrame) -> Iterator[Chart]:
    for row in quantities.iter_rows(named=True):
        draws = np.array(row["draws"])
        if row["quantity"] in _PARAMETERS:
            (title, meaning), axis = _PARAMETERS[row["quantity"]], Axis("Value")
            if row["high"] > WIDE_RATIO * row["low"]:
                draws, axis = np.log10(draws), Axis("Value, as a power of ten")
            mode, low, high = (f"{float(f'{row[end]:.3g}'):,g}" for end in ("mode", "low", "high"))
            caption = f"{meaning} Most likely {mode}; 90% range {low} to {high}."
        else:
            title, axis = "One student's P(alive)", Axis("P(alive)", "percent")
            span = between(row["low"], row["high"])
            caption = (
                f"{row['example'].capitalize().rstrip('.')}. Most likely {percent(row['mode'])}"
            )
            caption += f"; 90% range {span}." if span else "."
        share = Axis("Share of draws", "percent", start=0)
        yield Chart(title, caption, axis, share, [_histogram(draws)])


def _histogram(draws: np.ndarray) -> Layer:
    # One far draw from a long tail would squeeze the rest into a single bar.
    low, high = np.quantile(draws, [0.01, 0.99])
    counts, edges = np.histogram(draws, BINS, range=(low, max(high, low + 1e-3)))
    bins = pl.DataFrame({"middle": (edges[:-1] + edges[1:]) / 2, "share": counts / len(draws)})
    return layer("bars", "Share of draws", bins, x="middle", y="share")
