"""The measurements of each student's activity, work and record that features are made from."""

from collections.abc import Sequence

import polars as pl

from stillhere.tasks.features import signals, values
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import Warehouse, results
from stillhere.tasks.warehouse.digests import SNAPSHOT
from stillhere.tasks.warehouse.ledger import Ledger

KEY = [*SNAPSHOT, "student_id"]
# These give a row for each student and name, which becomes a column of that name.
_OWN_QUERIES = {signals.PREFIX: "student_signals", values.PREFIX: "student_values"}
_NONE_WITHOUT_WORK = (
    "work_due",
    "work_missed",
    "usual_work_due",
    "usual_work_missed",
    "work_handed_in",
    "work_ahead",
    "work_late",
    "work_carried_over",
)
_STUDENTS_PER_QUERY = 100_000


def own_columns_of(settings: Settings) -> list[str]:
    columns = {signals.PREFIX + signal for signal in settings.signals.values()}
    for source in settings.sources.values():
        columns |= {values.PREFIX + name for name in source.value_names}
    return sorted(columns)


def measure(
    db: Warehouse, students: pl.DataFrame, snapshots: pl.DataFrame, own_columns: Sequence[str] = ()
) -> pl.DataFrame:
    """`own_columns` are those that the site's settings add."""
    wanted = students.join(snapshots, SNAPSHOT, how="semi").sort(KEY)
    # A class is never split, since its students are compared with each other.
    first_row = pl.col("row").first().over(SNAPSHOT)
    numbered = wanted.with_row_index("row").with_columns(batch=first_row // _STUDENTS_PER_QUERY)
    batches = numbered.partition_by("batch") or [wanted]
    others, marks = marks_elsewhere(db, wanted)
    return pl.concat(_measure_classes(db, batch, others, marks, own_columns) for batch in batches)


def marks_elsewhere(db: Warehouse, students: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The students' other courses, and their marks. A finished course's are summed up once."""
    others = db.query("features/other_courses", students=students.select(KEY))
    settled = others.select("course_id", as_of="settled_on").unique()
    marks = Ledger(db, results.CLASS_MARKS).cached(
        settled,
        lambda missing: db.query("features/class_marks", snapshots=missing.select(SNAPSHOT)),
    )
    return others, marks


def _measure_classes(
    db: Warehouse,
    students: pl.DataFrame,
    others: pl.DataFrame,
    marks: pl.DataFrame,
    own_columns: Sequence[str],
) -> pl.DataFrame:
    snapshots = students.select(SNAPSHOT).unique()
    students = students.select(*KEY, "duration", "enrolled_on")
    progress = db.query("features/course_progress", snapshots=snapshots)
    measures = students.select(KEY).join(progress, SNAPSHOT)
    for found in (
        db.query("features/student_activity", students=students),
        db.query("features/student_work", students=students),
        db.query(
            "features/student_record", students=students, other_courses=others, class_marks=marks
        ),
        db.query("features/student_deadline", students=students),
    ):
        measures = measures.join(found, KEY, how="left")
    for prefix, query in _OWN_QUERIES.items():
        if columns := [column for column in own_columns if column.startswith(prefix)]:
            found = db.query(f"features/{query}", students=students)
            for column in columns:
                rows = found.filter(name=column.removeprefix(prefix)).drop("name")
                packed = rows.select(*KEY, pl.struct(pl.exclude(KEY)).alias(column))
                measures = measures.join(packed, KEY, how="left")
    # "None missed" would be a claim about work of which the source can tell nothing.
    cannot_tell = (pl.col("work_due") == 0) & (pl.col("work_uncertain") > 0)
    return measures.with_columns(pl.col(_NONE_WITHOUT_WORK).fill_null(0)).with_columns(
        pl.when(cannot_tell).then(None).otherwise(pl.col("work_due", "work_missed")).name.keep()
    )
