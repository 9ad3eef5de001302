"""Why a student was passed over, kept as it was decided so that it can be explained later."""

from datetime import date

import polars as pl

from stillhere.tasks.warehouse import Warehouse

LIST, MESSAGE = "list", "message"
# Each code, and how it is put to a reader.
WHY = {
    "barred": "they had asked not to be contacted",
    "out of reach": "they had never begun, or been away so long that the registrar is told instead",
    "no reason": "nothing new had happened that would give an adviser a reason to call",
    "resting": "they had been listed or reached before, and things were not clearly worse",
    "no room": "the week's places went to students who were ranked ahead of them",
    "held out": "they were drawn at random for the group with which a trial compares the others",
    "stopped": "they had turned messages off",
    "just written to": "a message had been chosen for them within the week before",
    "just reached": "an adviser had reached them, or been asked to, within the week before",
    "course": "a course of theirs was in a break, or its data were late",
    "paused": "messages were paused after a restore",
}


def record(db: Warehouse, as_of: date, subject: str, students: pl.DataFrame) -> None:
    """They have a `why`. Of several for one student, the first stands."""
    rows = students.select("student_id", "why").unique("student_id", keep="first")
    # This row shows that everyone else had the usual reason.
    rows = pl.concat([rows, pl.DataFrame({"student_id": "", "why": "decided"})])
    scope = pl.DataFrame({"as_of": as_of, "subject": subject})
    db.replace("decisions", rows.sort("why", "student_id").join(scope, how="cross"), scope)


def because(why: str, students: pl.DataFrame) -> pl.DataFrame:
    assert why in WHY
    return students.select("student_id", why=pl.lit(why))
