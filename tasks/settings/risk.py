"""The settings of the pass-or-fail model."""

from pydantic import Field

from stillhere.tasks.settings.section import Section


class RiskSettings(Section):
    min_outcomes: int = Field(
        default=20,
        ge=10,
        description="How many passes, and how many failures, the forest needs in finished courses. "
        "With fewer, the cold-start rule ranks students.",
    )
    flag_probability: float = Field(
        default=0.5,
        gt=0,
        lt=1,
        description="The p_fail from which a student counts as flagged in the audit and in "
        "`stillhere evaluate`.",
    )
    trees: int = Field(default=100, ge=1, le=2000, description="Trees in the forest.")
    min_leaf: int = Field(
        default=60, ge=1, description="The fewest training rows in a leaf of a tree."
    )
    max_training_students: int = Field(
        default=20_000,
        ge=1000,
        le=500_000,
        description="Past this many enrolments, the forest learns from a seeded sample of whole "
        "courses that favours recent ones.",
    )
