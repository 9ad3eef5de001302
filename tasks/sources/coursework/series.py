"""Following each piece of work from one download to the next."""

from typing import TYPE_CHECKING

import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.ingest.memory import PieceRead
from stillhere.tasks.sources.present_state import PresentState
from stillhere.tasks.sources.registrar import dating

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

_PIECE = ["lms_course_id", "assessment_id"]


def follow(
    intake: "Intake", state: PresentState, name: str, rows: pl.DataFrame, read_at: int
) -> None:
    """Remember how far each piece has been seen, and let go of any that this series has lost."""
    series, lost = dating.without_moment(name), []
    # A file that has only a date counts as made at 23:00, and has seen all of that day.
    until = read_at if rows["extract_date"].count() else read_at + 3599
    pieces = rows.group_by(_PIECE).agg(pl.col("problem").is_null().any())
    for (course,), its in pieces.drop_nulls().group_by("lms_course_id"):
        known = intake.memory.piece_reads.setdefault(course, {})
        is_read = dict(its.drop("lms_course_id").rows())
        for piece, last in known.items():
            if piece not in is_read and last.series == series and last.seen_until < read_at:
                lost.append((course, piece, last.seen_until))
        for piece in filter(is_read.get, is_read):
            if piece not in known or known[piece].seen_until < until:
                known[piece] = PieceRead(series=series, seen_until=until)
    if lost:
        gone = pl.DataFrame(lost, [*_PIECE, "seen_until"], orient="row")
        _let_go(intake, state, name, gone, read_at)


def _let_go(
    intake: "Intake", state: PresentState, name: str, lost: pl.DataFrame, read_at: int
) -> None:
    deadlines = intake.db.query(
        "sources/coursework/lost",
        last_said=state.last_said("assessments"),
        lost=lost,
        file=name,
        read_at=read_at,
        timezone=intake.settings.timezone,
    )
    if count := deadlines.n_unique(_PIECE):
        state.add("assessments", intake.db.connection.from_arrow(deadlines.to_arrow()))
        message = (
            f"Pieces of work that {name} lacks, and that were not yet due in the last download "
            f"to have them: {count:,}. They are no longer required. If they were not renamed or "
            "deleted, download them again."
        )
        intake.report(Finding("lost_work", "warning", message, rows=count))
