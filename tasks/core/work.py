"""Deadlines, submissions and marks. A piece of work counts once, however often it was copied."""

import polars as pl

from stillhere.tasks.core.inputs import among, as_frame
from stillhere.tasks.warehouse import Warehouse

# A link, and its source's id for the piece.
Piece = tuple[int, str]


def fill(db: Warehouse, members: pl.DataFrame, course_ids: set[str]) -> None:
    """Build these courses' rows again."""
    given = {"redone": as_frame(course_ids), "members": among(members, course_ids)}
    db.execute("core/work/clear", **given)
    given["work_links"] = db.query("core/work/links", **given)
    if given["work_links"].is_empty():
        return
    given["hand_ins"] = db.query("core/work/hand_ins", **given)
    given["deadlines"] = db.query("core/work/deadlines", **given)
    copies = _one_to_one(db.query("core/work/likely_copies", **given))
    given["pieces"] = db.query("core/work/pieces", copies=copies, **given)
    for table in ["assessments", "submissions", "marks"]:
        db.execute(f"core/work/{table}", **given)


def _one_to_one(likely: pl.DataFrame) -> pl.DataFrame:
    """Give each copy its likeliest original that no other piece of its link has taken."""
    originals: dict[tuple[str, Piece], Piece] = {}
    taken = set()
    for course_id, link, piece, *candidate in likely.rows():
        original = originals.get((course_id, tuple(candidate)), tuple(candidate))
        if (course_id, (link, piece)) not in originals and (course_id, link, original) not in taken:
            originals[course_id, (link, piece)] = original
            taken.add((course_id, link, original))
    rows = [(course_id, *copy, *original) for (course_id, copy), original in originals.items()]
    return pl.DataFrame(rows, likely.schema, orient="row")
