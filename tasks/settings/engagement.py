"""The settings of the engagement model and of its search for a week and a threshold."""

from typing import Literal

from pydantic import Field

from stillhere.tasks.settings.section import Section


class EngagementSettings(Section):
    method: Literal["map", "mcmc", "nested"] = Field(
        "map",
        description="How the interval of p_alive is computed. map approximates it, in "
        "milliseconds. mcmc and nested sample the posterior, in about a second a course. nested "
        "also gives the model's log evidence.",
    )


class GridSettings(Section):
    rule: Literal["early_recall", "paper"] = Field(
        "early_recall",
        description="How the grid search picks its week and click threshold. early_recall flags a "
        "fixed share of the class, and favours finding failures early in the course. paper flags "
        "P(alive) under 0.5, and favours finding the most failures.",
    )
    share: float = Field(
        0.2, gt=0, lt=1, description="The share of a class that early_recall flags."
    )
    recipes: tuple[Literal["active_days", "clicks"], ...] = Field(
        ("active_days", "clicks"),
        min_length=1,
        description="The ways of counting activity that the grid search tries: active_days, "
        "clicks, or both.",
    )
