"""The settings of the pass-or-fail model."""

from typing import Literal

from pydantic import Field

from stillhere.tasks.settings.section import Section


class RiskSettings(Section):
    pass_rate: float | None = Field(
        default=None,
        gt=0,
        lt=1,
        description="The share of a running class that usually passes. It sets the level of p_fail "
        "until a finished course has results. With neither, p_fail takes it to be 0.75, and the "
        "report shows places in the class and no chances.",
    )
    rank_by: Literal["best", "regression", "forest"] = Field(
        default="best",
        description="What p_fail and the ranks come from once a course has finished. `best` is the "
        "regression, blended with the random forest and with simple baselines as far as past "
        "results support.",
    )
    min_outcomes: int = Field(
        default=20,
        ge=10,
        description="How many passes, and how many failures, a test on held-out students needs. "
        "With fewer, the model is still trained, but has no test and no forest in its blend.",
    )
    flag_probability: float = Field(
        default=0.5,
        gt=0,
        lt=1,
        description="The p_fail from which a student counts as flagged in the audit and in "
        "`stillhere evaluate`.",
    )
    trees: int = Field(default=50, ge=1, le=2000, description="Trees in the random forest.")
    min_leaf: int = Field(
        default=15,
        ge=1,
        description="The fewest training rows in a leaf of a tree. A short history "
        "gets smaller leaves.",
    )
    max_training_students: int = Field(
        default=20_000,
        ge=1000,
        le=500_000,
        description="Past this many enrolments, the model learns from a seeded sample of whole "
        "courses that favours recent ones.",
    )
