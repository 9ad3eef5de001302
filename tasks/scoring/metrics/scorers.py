"""The ways of ranking students that are compared. A frame of scores has a column for each."""

from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class Scorer:
    """`flagged_from` is None for a probability of failing, which flags from `flag_probability`."""

    name: str
    label: str
    flagged_from: float | None = None

    @property
    def column(self) -> str:
        return f"risk_{self.name}"

    def flagged(self, flag_probability: float) -> pl.Expr:
        return pl.col(self.column) >= (self.flagged_from or flag_probability)


P_FAIL = Scorer("p_fail", "stillhere's score")
SCORERS = (
    P_FAIL,
    Scorer("forest", "Random forest alone"),
    Scorer("starter", "Starter model alone"),
    # These two flag the least active fifth of a class.
    Scorer("active_days", "Counting active days", 0.8),
    Scorer("clicks", "Counting clicks", 0.8),
    Scorer("missed_work", "Missed work", 1e-9),
    # The fifth with the lowest marks.
    Scorer("average_mark", "Average mark so far", 0.8),
    Scorer("days_since_active", "Days since last active", 14),
    Scorer("p_alive", "P(alive) alone", 0.5),
    Scorer("paper_forest", "The paper's forest"),
)
# These need no model. The others are stillhere's own models, or the paper's.
SIMPLE_RULES = ("active_days", "clicks", "missed_work", "average_mark", "days_since_active")
LABELS = {scorer.name: scorer.label for scorer in SCORERS}
