"""What each result that is kept between runs depends on: code, settings and facts.

A result is made again when any of them changes, and only then. Nothing here depends on the report,
the outreach list or the flows, so editing those reads no file again and retrains no model.
"""

from dataclasses import dataclass
from enum import StrEnum

from stillhere.tasks.base.version import MODEL_LIBRARIES, TABLE_LIBRARIES, code_digest
from stillhere.tasks.settings import Settings


@dataclass(frozen=True)
class Dependencies:
    """Files and folders of the source, top-level keys of the settings, and libraries."""

    code: tuple[str, ...]
    settings: tuple[str, ...]
    libraries: tuple[str, ...]

    def plus(self, code: str = "", settings: str = "", libraries: str = "") -> "Dependencies":
        """These and some more, each given as names with spaces between."""
        return Dependencies(
            (*self.code, *code.split()),
            (*self.settings, *settings.split()),
            (*self.libraries, *libraries.split()),
        )

    def code_digest(self) -> str:
        return code_digest(self.code, self.libraries)

    def digest(self, settings: Settings) -> str:
        return f"{self.code_digest()}/{settings.digest(*self.settings)}"


_ANY = Dependencies(("sql/warehouse", "tasks/base/seeds.py"), ("timezone",), TABLE_LIBRARIES)
_MATCHING = "tasks/settings/matching.py tasks/settings/calendar.py tasks/settings/whole.py"

# The rows read from a source's file. Facts: the file's bytes.
FILE_ROWS = _ANY.plus(
    "tasks/sources sql/sources tasks/ingest sql/ingest sql/history expectations "
    "tasks/settings/moodle_events.py",
    settings="sources terms courses matching audit",
    libraries="fastexcel chardet dateparser",
)
# Each account's clicks per day. Facts: the events, from the earliest new one on.
LMS_DAYS = _ANY.plus("tasks/core sql/core", settings="activity")
# The other core tables. Facts: the history and the crosswalk files.
CORE_TABLES = LMS_DAYS.plus(
    f"sql/migrations sql/schema/core {_MATCHING}",
    settings="sources terms courses matching validation results_lag_days",
)
# A course's published enrolments, activity and work. Facts: its own, up to the latest date run.
PUBLISHED_FACTS = CORE_TABLES.plus("tasks/delivery/facts.py sql/facts")
_RFD = CORE_TABLES.plus(
    "tasks/features sql/features tasks/warehouse/cache.py tasks/models/engagement "
    "tasks/models/arrays.py tasks/models/compiled.py tasks/models/sampling.py",
    libraries=" ".join(MODEL_LIBRARIES),
)
_GRID = _RFD.plus("tasks/scoring/grid sql/grid sql/engagement", settings="grid")
_FEATURES = _GRID.plus("tasks/scoring/engagement tasks/scoring/students.py")
_WITHDRAWAL = _FEATURES.plus("tasks/scoring/withdrawal sql/withdrawal tasks/models/survival")
_STARTER = _FEATURES.plus("tasks/scoring/starter tasks/scoring/groups.py tasks/models/risk")
_DEADLINES = _STARTER.plus("tasks/scoring/deadlines sql/deadlines")
# The pass-or-fail models. Facts: the finished courses, as scoring/risk/past.py digests them.
RISK_MODELS = _STARTER.plus(
    "tasks/scoring/risk sql/risk tasks/scoring/metrics", settings="risk audit"
)
# A date's published scores, which a backfill passes over. Facts: every course's, up to that date.
SCORES = RISK_MODELS.plus(
    "tasks/scoring sql/scores sql/deadlines sql/withdrawal tasks/models", settings="engagement"
)


class Facts(StrEnum):
    """Whose facts, up to its own date, a cached result depends on. Each names a digest's column."""

    COURSE = "course_digest"
    ALL_COURSES = "world_digest"
    # The finished courses that it was learned from. The caller chooses them, and gives the digest.
    POOL = "digest"


CACHED = {
    "rfd_features": (_RFD, Facts.COURSE),
    "class_marks": (_RFD, Facts.COURSE),
    "grid_cells": (_GRID, Facts.COURSE),
    "grid_choices": (_GRID, Facts.POOL),
    "grid_samples": (_GRID, Facts.POOL),
    "grid_pooled_sample": (_GRID, Facts.POOL),
    "grid_published": (_GRID, Facts.POOL),
    "priors": (_FEATURES, Facts.COURSE),
    # The prior comes from other courses, and a student's other courses are among the features.
    "engagement": (_FEATURES, Facts.ALL_COURSES),
    "engagement_fits": (_FEATURES.plus(settings="engagement"), Facts.ALL_COURSES),
    "student_features": (_FEATURES, Facts.ALL_COURSES),
    "withdrawal_fits": (_WITHDRAWAL, Facts.ALL_COURSES),
    "deadline_model": (_DEADLINES, Facts.POOL),
    "withdrawal_weights": (_WITHDRAWAL, Facts.POOL),
}
