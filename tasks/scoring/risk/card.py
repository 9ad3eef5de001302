"""A model card: what one version of the model is for, what it learned from and how it did."""

import numpy as np
import polars as pl

from stillhere.tasks.features.catalogue import Catalogue
from stillhere.tasks.scoring.metrics.enrolments import ENROLMENT
from stillhere.tasks.scoring.metrics.scorers import LABELS
from stillhere.tasks.scoring.risk.cases import BASELINES
from stillhere.tasks.scoring.risk.past import PHASES
from stillhere.tasks.scoring.risk.training import OUT_OF_TIME, Training, Version
from stillhere.tasks.settings.risk import RiskSettings

_PURPOSE = (
    "It estimates each student's chance of ending a course without a pass, so that advisers can "
    "choose whom to offer help. It is not for admission, marking or sanctions."
)
_UNTESTED = "There were too few passes or failures to test it."
_LIMITS = (
    "It sees only what the learning system and the registrar record, so study away from them looks "
    "like silence. Its reasons are signs of risk, not causes. No protected attribute is an input, "
    "but others may reflect one: see the fairness audit. A course that has been redesigned may "
    "keep its ranks and still have a p_fail that is too high or too low."
)


def card(training: Training, metrics: pl.DataFrame | None, settings: RiskSettings) -> pl.DataFrame:
    version = training.version
    failed = training.rows.unique(ENROLMENT)["failed"]
    courses = training.rows["course_id"].unique().sort().to_list()
    varied = np.isfinite(version.model.regression.scale.spread)
    offered = Catalogue.of(training.rows).features
    features = [offered[column].name for column in np.flatnonzero(varied)]
    learned = (
        f"It refines a starter model, learned on the Open University's public data, with "
        f"{len(failed):,} enrolments in {len(courses):,} finished "
        f"{'course' if len(courses) == 1 else 'courses'}, of which {failed.sum():,} did not pass. "
        f"Each was seen {training.phase / PHASES:.0%} of the way through, by {len(features)} "
        f"features. The results are those known on {training.past.known_on}."
    )
    tested = _UNTESTED if metrics is None else _accuracy(training, metrics)
    row = {
        "progress": training.phase / PHASES,
        "training_courses": courses,
        "students": len(failed),
        "failures": failed.sum(),
        "features": features,
        "settings": settings.model_dump_json(),
        "validation": training.validation,
        "method": version.method,
        "calibration_slope": version.p_fail.weights.sum(),
        "card": "\n\n".join([_PURPOSE, learned, f"{tested} {_blend(version)}", _LIMITS]),
    }
    return pl.DataFrame([row])


def _accuracy(training: Training, metrics: pl.DataFrame) -> str:
    test = (
        "Trained on the earlier courses and tested on the latest"
        if training.validation == OUT_OF_TIME
        else "Cross-validated on the same courses, which flatters it"
    )
    aurocs = dict(metrics.filter(metric="auroc").select("scorer", "value").iter_rows())
    others = [
        f"{aurocs[name]:.2f} for {LABELS[name].lower()}" for name in BASELINES if name in aurocs
    ]
    error = metrics.filter(scorer="p_fail", metric="calibration_error")["value"].item()
    return (
        f"{test}, it had an AUROC of {aurocs['p_fail']:.2f}, against {', '.join(others)}. "
        f"Its probabilities were off by {error:.2f} on average."
    )


def _blend(version: Version) -> str:
    labels = {"regression": "the regression", "forest": "the random forest"}
    labels |= {name: LABELS[name].lower() for name in BASELINES}
    shares = [f"{share:.0%} from {labels[part]}" for part, share in version.shares.items()]
    why = " Each part is weighted by how well it foresaw past results." if len(shares) > 1 else ""
    return f"The score comes {' and '.join(shares)}.{why}"
