"""Every result that is kept between runs, and what it is made from.

A part of a result is made again when its method or its inputs change. Its *method* is the code and
the settings named here, with its parents' methods. Its *inputs* are a digest of the data.
"""

from collections.abc import Callable
from dataclasses import dataclass

from stillhere.tasks.base.seeds import digest_of
from stillhere.tasks.base.version import MODEL_LIBRARIES, TABLE_LIBRARIES, code_digest
from stillhere.tasks.settings import Settings

ALL: list["Result"] = []


@dataclass(frozen=True, eq=False)
class Result:
    name: str
    parents: tuple["Result", ...] = ()
    # Files and folders of the source.
    code: str = ""
    libraries: tuple[str, ...] = ()
    settings: Callable[[Settings], object] | None = None
    # The column of text and the column of dates that tell its parts apart. Either may be lacking.
    part: str | None = "course_id"
    day: str | None = "as_of"
    # A part that is a snapshot has among its inputs what was known of its course on its date. With
    # this set on it or on any result that it derives from, it has what was known of all courses.
    reads_all_courses: bool = False
    # Where its rows are kept, if not in the schema `cache`.
    table: str | None = None

    def __post_init__(self) -> None:
        ALL.append(self)

    @property
    def key(self) -> list[str]:
        return [column for column in (self.part, self.day) if column]

    @property
    def kept_in(self) -> str:
        return self.table or f"cache.{self.name}"

    def method(self, settings: Settings | None) -> str:
        """A result that depends on no setting needs none."""
        stated = []
        for result in self.lineage():
            if result.settings:
                assert settings is not None, f"{self.name} depends on the settings."
                stated.append(result.settings(settings))
        code = [code_digest(tuple(each.code.split()), each.libraries) for each in self.lineage()]
        return digest_of(code, stated)

    def lineage(self) -> list["Result"]:
        """Itself and all that it derives from, each once."""
        return list(dict.fromkeys([self, *(a for each in self.parents for a in each.lineage())]))


def _own_features(settings: Settings) -> object:
    values = {name for source in settings.sources.values() for name in source.value_names}
    return sorted(set(settings.signals.values())), sorted(values)


# A source's marks, or its submissions, for one piece of work. The reader gives the inputs.
PIECES = Result("pieces", part="piece", day=None)

# The core tables as a whole. Their settings are among its inputs and not its method, so a setting
# reaches the scores only through the facts that it changes.
CORE = Result(
    "core",
    code="tasks/base/seeds.py tasks/settings/calendar.py tasks/settings/matching.py "
    "tasks/settings/whole.py tasks/warehouse tasks/core "
    "sql/warehouse sql/ledger sql/schema/core sql/migrations sql/core",
    libraries=TABLE_LIBRARIES,
    part=None,
    day=None,
)
LMS_DAYS = Result(
    "lms_days",
    (CORE,),
    settings=lambda s: (s.timezone, s.activity),
    part="source",
)
# The calendars are not here: each reaches its own courses through their inputs.
ENROLMENTS = Result(
    "enrolments",
    (LMS_DAYS,),
    settings=lambda s: s.digest("sources", "matching", "results_lag_days"),
    day=None,
)
ACTIVITY = Result("daily_activity", (ENROLMENTS,), day=None)
WORK = Result("work", (ENROLMENTS,), day=None)
COURSE_DAYS = Result("course_days", (ENROLMENTS,), day=None)
FACT_DIGESTS = Result("fact_digests", (ACTIVITY, WORK, COURSE_DAYS), day=None)

# The verdicts on the measures. A night with the same ones need not wait for Great Expectations.
MEANING = Result(
    "meaning", code="expectations", libraries=("great-expectations",), part=None, day=None
)

# Each published table of facts, by day. Every target takes its digests from here.
PUBLISHED_FACTS = {
    table: Result(
        f"published.{table}", (CORE,), "tasks/delivery/facts.py sql/facts", part=None, day="day"
    )
    for table in ("daily_activity", "enrolment_history", "deadlines", "student_work")
}
REPORT_DETAILS = Result(
    "report_details",
    tuple(PUBLISHED_FACTS.values()),
    "tasks/delivery/report/students sql/report",
    day=None,
)

# All that is counted, fitted or learnt derives from this.
SCORING = Result(
    "scoring",
    (CORE,),
    "tasks/models tasks/features tasks/scoring sql/features sql/grid sql/engagement "
    "sql/withdrawal sql/risk sql/deadlines sql/scores sql/health",
    MODEL_LIBRARIES,
)
RFD_FEATURES = Result("rfd_features", (SCORING,), table="rfd_features")
CLASS_MARKS = Result("class_marks", (SCORING,))
# What a finished course's later offerings are compared with.
OFFERING_ACTIVITY = Result("offering_activity", (SCORING,), day=None)
OFFERING_WORK = Result("offering_work", (SCORING,), day=None)
PRIORS = Result("priors", (RFD_FEATURES,))

GRID_CELLS = Result("grid_cells", (SCORING,), settings=lambda s: s.grid)
GRID_CHOICES = Result("grid_choices", (GRID_CELLS,), part=None)
GRID_SAMPLES = Result("grid_samples", (GRID_CHOICES, RFD_FEATURES), part="pool", day=None)
PUBLISHED_GRID = Result("published.grid", (GRID_SAMPLES,), part=None, day=None)

ENGAGEMENT = Result("engagement", (RFD_FEATURES, PRIORS))
INTERVALS = Result("intervals", (ENGAGEMENT,), settings=lambda s: s.engagement)
# A student's other courses are among their features.
STUDENT_FEATURES = Result(
    "student_features",
    (ENGAGEMENT, GRID_CHOICES, CLASS_MARKS),
    settings=_own_features,
    reads_all_courses=True,
)
# A small course borrows from the others.
WITHDRAWAL_CURVES = Result("withdrawal_curves", (SCORING,), reads_all_courses=True)
WITHDRAWAL_WEIGHTS = Result("withdrawal_weights", (STUDENT_FEATURES,), part=None, day=None)
DEADLINE_MODEL = Result("deadline_model", (STUDENT_FEATURES,), part=None)
RISK_MODELS = Result(
    "risk_models",
    (STUDENT_FEATURES,),
    settings=lambda s: (s.risk, s.audit),
    part="phase",
    day=None,
)

# The p_fail of a course on its last day, which stands until its results come.
LAST_CHANCES = Result("last_chances", (RISK_MODELS,), settings=lambda s: s.validation)
TERM_COUNTS = Result("term_counts", (SCORING,), "sql/returns", part="term", day=None)
STUDENT_TERMS = Result("published.student_terms", (TERM_COUNTS,), part="term", day=None)
RETURN_MODELS = Result("return_models", (TERM_COUNTS,), part="name", day=None)

# A date's published scores. A backfill passes over those that are up to date, and those whose
# inputs have changed have had late data.
SCORES = Result(
    "scores",
    (INTERVALS, WITHDRAWAL_CURVES, WITHDRAWAL_WEIGHTS, DEADLINE_MODEL, RISK_MODELS),
    settings=lambda s: (s.validation, s.report.titles),
)
# A date on which a course was not scored for want of data.
HELD = Result("held")
