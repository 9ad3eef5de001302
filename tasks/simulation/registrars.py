"""The registrar's dated extracts, as Jade, Banner or PeopleSoft would give them."""

import polars as pl

from stillhere.tasks.simulation.results import FAILURES, GRADE_POINTS, PASSES
from stillhere.tasks.simulation.roster import LARGEST, class_number, section_name
from stillhere.tasks.simulation.university import LAST_DAY
from stillhere.tasks.simulation.world import World

# Days of the term on which results come out, and on which appeals have corrected them.
RESULTS_DAY, CORRECTIONS_DAY = 140, 147
# The other two systems have American letters, with which the same students pass.
_AMERICAN = {"C-": "D", "D": "F", "E": "F", "X": "F", "F": "U", "R": "P", "WD": "W", "WDFR": None}
_WAITING = 3
_ATTRIBUTES = {"AGE": "age", "GENDER": "gender", "ETHNICITY": "ethnicity"}
_SUBJECT, _NUMBER = pl.col("module").str.head(4), pl.col("module").str.slice(4)


def extract_days(world: World) -> dict[int, list[int]]:
    """Each day with an extract, and the first days of the terms that it covers."""
    in_term = range(0, LAST_DAY + 1, world.university.extract_every)
    days: dict[int, list[int]] = {}
    for start in world.courses["start"].unique().sort():
        for day in (*in_term, RESULTS_DAY, CORRECTIONS_DAY):
            days.setdefault(start + day, []).append(start)
    return days


def extract(world: World, day: int, starts: list[int]) -> pl.DataFrame:
    """The registrar's records of those terms, as they stand on the day."""
    start, grade = pl.col("start"), pl.col("grade")
    withdrawn = pl.col("recorded_on") <= day
    records = world.enrolments.filter(
        start.is_in(starts), pl.col("enrolled_on") <= day, pl.col("vanished_on") > day
    ).with_columns(
        grade=pl.when(withdrawn | (start + CORRECTIONS_DAY <= day))
        .then(grade)
        .when(start + RESULTS_DAY <= day)
        .then("first_grade"),
        withdrawn_on=pl.when(withdrawn & ~pl.col("undated")).then("withdrawn_on"),
    )
    university = world.university
    # A move between campus and distance, or between sections, leaves the first record behind.
    swaps = (pl.col("module") == LARGEST) & (pl.col("opens") == 0) & university.sections
    abandoned = records.filter("changed_campus", swaps | (university.registrar == "jade"))
    abandoned = abandoned.with_columns(
        distance=~pl.col("distance"),
        section=pl.when(swaps).then(3 - pl.col("section")).otherwise("section"),
        grade=pl.when(swaps).then(pl.lit("WDFR")).otherwise(pl.lit("WD")),
        withdrawn_on="enrolled_on",
    )
    records = pl.concat([records, abandoned]).with_columns(
        pl.col("enrolled_on", "withdrawn_on").cast(pl.Date),
        points=grade.replace_strict(GRADE_POINTS, default=None),
        section_name=section_name(),
        class_number=class_number(),
        first_day=(start + pl.col("opens")).cast(pl.Date),
        last_day=(start + LAST_DAY).cast(pl.Date),
    )
    write = {"jade": _jade, "banner": _banner, "peoplesoft": _peoplesoft}[university.registrar]
    return write(records, has_sections=university.sections)


def _jade(records: pl.DataFrame, *, has_sections: bool) -> pl.DataFrame:
    campus = pl.when("distance").then(pl.lit("D")).otherwise(pl.lit("C"))
    results = dict.fromkeys(PASSES, "Pass") | dict.fromkeys(FAILURES, "Fail")
    return records.select(
        USER_ID="student_id",
        COURSE_CODE=pl.format("{}-{} ({})", "module", "term", campus),
        **_sections("SECTION", "CLASS_NUMBER", "START_DATE", "END_DATE") if has_sections else {},
        GRADE="grade",
        GPAVALUE="points",
        GRADERESULT=pl.col("grade").replace_strict(results, default=None),
        ENROLMENT_DATE="enrolled_on",
        WITHDRAWAL_DATE="withdrawn_on",
        **_ATTRIBUTES,
    ).sort("COURSE_CODE", "USER_ID")


def _banner(records: pl.DataFrame, *, has_sections: bool) -> pl.DataFrame:
    sections = _sections(
        "SSBSECT_SEQ_NUMB", "SFRSTCR_CRN", "SSBSECT_PTRM_START_DATE", "SSBSECT_PTRM_END_DATE"
    )
    status = _status(enrolled="RE", withdrawn="WC", dropped="DD", waiting="WL")
    return _with_waiting_list(records).select(
        SPRIDEN_ID="student_id",
        SFRSTCR_TERM_CODE="term",
        SSBSECT_SUBJ_CODE=_SUBJECT,
        SSBSECT_CRSE_NUMB=_NUMBER,
        **sections if has_sections else {},
        SFRSTCR_RSTS_CODE=status,
        SFRSTCR_RSTS_DATE=pl.when(status.is_in(["WC", "DD"]))
        .then("withdrawn_on")
        .otherwise("enrolled_on"),
        SFRSTCR_ADD_DATE="enrolled_on",
        SFRSTCR_CREDIT_HR=3,
        SFRSTCR_GRDE_CODE=pl.col("grade").replace(_AMERICAN),
        SHRGRDE_QUALITY_POINTS="points",
        **_ATTRIBUTES,
    )


def _peoplesoft(records: pl.DataFrame, *, has_sections: bool) -> pl.DataFrame:
    return _with_waiting_list(records).select(
        EMPLID="student_id",
        STRM="term",
        SUBJECT=_SUBJECT,
        CATALOG_NBR=" " + _NUMBER,
        **_sections("CLASS_SECTION", "CLASS_NBR", "START_DT", "END_DT") if has_sections else {},
        STDNT_ENRL_STATUS=_status(enrolled="E", withdrawn="E", dropped="D", waiting="W"),
        ENRL_ADD_DT="enrolled_on",
        ENRL_DROP_DT="withdrawn_on",
        UNT_TAKEN=3,
        CRSE_GRADE_OFF=pl.col("grade").replace(_AMERICAN),
        GRD_PTS_PER_UNIT="points",
        **_ATTRIBUTES,
    )


def _sections(*headers: str) -> dict[str, str]:
    return dict(
        zip(headers, ("section_name", "class_number", "first_day", "last_day"), strict=True)
    )


def _status(*, enrolled: str, withdrawn: str, dropped: str, waiting: str) -> pl.Expr:
    by_grade = pl.col("grade").replace_strict({"WD": withdrawn, "WDFR": dropped}, default=enrolled)
    return pl.when("is_waiting").then(pl.lit(waiting)).otherwise(by_grade)


def _with_waiting_list(records: pl.DataFrame) -> pl.DataFrame:
    """A few who take other courses wait for a place in each term's largest, and never get one."""
    largest = records.filter(module=LARGEST)
    person = ["term", "student_id", *_ATTRIBUTES.values()]
    waiting = (
        records.filter(pl.col("enrolled_on").cast(pl.Int64) < pl.col("start"))
        .select(person)
        .unique()
        .join(largest, ["term", "student_id"], "anti")
        .sort("student_id")
        .group_by("term")
        .head(_WAITING)
        .join(
            largest.sort("section", "enrolled_on").unique("term", keep="first").drop(person[1:]),
            "term",
        )
        .drop("grade", "points", "withdrawn_on")
    )
    return pl.concat(
        [records.with_columns(is_waiting=False), waiting.with_columns(is_waiting=True)],
        how="diagonal",
    ).sort("term", "module", "section", "student_id")
