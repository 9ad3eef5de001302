"""The settings of the engagement model and of its search for a week and a threshold."""

from typing import Literal

from pydantic import Field

from stillhere.tasks.settings.section import Section


class EngagementSettings(Section):
    method: Literal["map", "mcmc", "nested"] = Field(
        "map",
        description="How each night's Pareto/NBD gets its intervals: map approximates the "
        "posterior around its mode in milliseconds; mcmc and nested sample it, at about a second "
        "a course, and nested gives the evidence too.",
    )


class GridSettings(Section):
    rule: Literal["early_recall", "paper"] = Field(
        "early_recall",
        description="How the week and threshold are chosen. early_recall flags a fixed share of "
        "the class and takes the best recall above chance times the share of the course still to "
        "run. paper flags P(alive) under 0.5 and takes the best recall, then the best AUROC.",
    )
    share: float = Field(
        0.2, gt=0, lt=1, description="The share of a class that early_recall flags."
    )
    recipes: tuple[Literal["active_days", "clicks"], ...] = Field(
        ("active_days", "clicks"),
        min_length=1,
        description="What may count as an event: active_days, the ACE-3 paper's clicks, or both.",
    )
