"""Deadlines, submissions and marks. A piece of work counts once, however often it was copied."""

import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.core.inputs import among, as_frame

# A link, and its source's id for the piece.
Piece = tuple[int, str]


def last_seen(ctx: Context, last_reads: pl.DataFrame) -> pl.DataFrame:
    return ctx.db.query(
        "core/work/last_seen", last_reads=last_reads, timezone=ctx.settings.timezone
    )


def fill(
    ctx: Context,
    members: pl.DataFrame,
    absences: pl.DataFrame,
    seen: pl.DataFrame,
    course_ids: set[str],
) -> None:
    """Build these courses' rows again."""
    db, zone = ctx.db, ctx.settings.timezone
    redone, members = as_frame(course_ids), among(members, course_ids)
    db.execute("core/work/clear", redone=redone)
    links = db.query("core/work/links", redone=redone)
    if links.is_empty():
        return
    hand_ins = db.query("core/work/hand_ins", members=members, work_links=links, timezone=zone)
    deadlines = db.query(
        "core/work/deadlines", members=members, work_links=links, hand_ins=hand_ins, timezone=zone
    )
    likely = db.query(
        "core/work/likely_copies", work_links=links, hand_ins=hand_ins, deadlines=deadlines
    )
    pieces = db.query(
        "core/work/pieces",
        work_links=links,
        hand_ins=hand_ins,
        deadlines=deadlines,
        copies=_one_to_one(likely),
    )
    shared = {"pieces": pieces, "absences": among(absences, course_ids), "timezone": zone}
    db.execute("core/work/submissions", pieces=pieces, hand_ins=hand_ins, timezone=zone)
    db.execute("core/work/marks", members=members, work_links=links, **shared)
    db.execute(
        "core/work/assessments", deadlines=deadlines, last_seen=seen, work_links=links, **shared
    )
    if ctx.settings.report.titles:
        named = db.query("core/work/titles", pieces=pieces, work_links=links)
        db.execute("core/titles", named=named)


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
