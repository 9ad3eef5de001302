"""A model card: what one version of the forest is for, what it learned from and how it did."""

import numpy as np
import polars as pl

from stillhere.tasks.features.catalogue import FEATURES
from stillhere.tasks.scoring.risk.past import ENROLMENT, PHASES
from stillhere.tasks.scoring.risk.training import OUT_OF_TIME, Training
from stillhere.tasks.settings.risk import RiskSettings

_PURPOSE = (
    "It estimates each student's chance of ending a course without a pass, so that advisers can "
    "choose whom to offer help. It is not for admission, marking or sanctions."
)
_LIMITS = (
    "It sees only what the learning system and the registrar record, so study away from them looks "
    "like silence. Its reasons are signs of risk, not causes. No protected attribute is an input, "
    "but others may reflect one: see the fairness audit. A course that has been redesigned may "
    "keep its ranks and still have a p_fail that is too high or too low."
)


def card(training: Training, metrics: pl.DataFrame, settings: RiskSettings) -> pl.DataFrame:
    forest = training.model.forest
    failed = training.rows.unique(ENROLMENT)["failed"]
    courses = training.rows["course_id"].unique().sort().to_list()
    features = [FEATURES[column].name for column in np.flatnonzero(np.isfinite(forest.scale))]
    learned = (
        f"It learned from {len(failed):,} enrolments in {len(courses):,} finished "
        f"{'course' if len(courses) == 1 else 'courses'}, of which {failed.sum():,} did not pass. "
        f"Each was seen {training.phase / PHASES:.0%} of the way through, by {len(features)} "
        f"features. The results are those known on {training.past.known_on}."
    )
    row = {
        "progress": training.phase / PHASES,
        "training_courses": courses,
        "students": len(failed),
        "failures": failed.sum(),
        "features": features,
        "settings": settings.model_dump_json(),
        "validation": training.validation,
        "calibration_slope": forest.slope,
        "card": "\n\n".join([_PURPOSE, learned, _accuracy(training, metrics), _LIMITS]),
    }
    return pl.DataFrame([row])


def _accuracy(training: Training, metrics: pl.DataFrame) -> str:
    def figure(scorer: str, metric: str) -> float:
        return metrics.filter(scorer=scorer, metric=metric)["value"].item()

    test = (
        "Trained on the earlier courses and tested on the latest"
        if training.validation == OUT_OF_TIME
        else "Cross-validated on the same courses, which flatters it"
    )
    return (
        f"{test}, it had an AUROC of {figure('forest', 'auroc'):.2f}, against "
        f"{figure('days_since_active', 'auroc'):.2f} for days since last active. Its probabilities "
        f"were off by {figure('forest', 'calibration_error'):.2f} on average."
    )
