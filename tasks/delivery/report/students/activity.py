"""Each enrolment's activity, day by day, as a short text that assets/pictures.js reads.

A day is a number from 0 to 7: its level of clicks, plus 4 in a break or a gap in the feed. A
character holds two days.
"""

import string

import numpy as np
import polars as pl
import pyarrow as pa

from stillhere.tasks.delivery.report.published import Published

IN_A_BREAK = 4
_ALPHABET = np.frombuffer((string.ascii_letters + string.digits + "-_").encode(), np.uint8)
DAYS_SEEN = ((pl.col("seen_until") - pl.col("start_date")).dt.total_days() + 1).clip(0)


def encode(published: Published, enrolments: pl.DataFrame, lines: pl.DataFrame) -> pl.Series:
    """A text for each enrolment. They are in order of course, and numbered by `line`."""
    courses = published.db.connection.table("courses").pl()
    breaks = courses.select(
        "course_id", pl.concat_list("break_days", pl.col("gap_days").fill_null([]))
    )
    classes = (
        enrolments.group_by("course_id", "start_date", days=DAYS_SEEN, maintain_order=True)
        .len()
        .join(breaks, "course_id", how="left", maintain_order="left")
    )
    blanks = [np.zeros(0, np.uint8)]
    for _, start, seen, size, break_days in classes.iter_rows():
        blank = np.zeros(seen + seen % 2, np.uint8)
        blank[[n for day in break_days if 0 <= (n := (day - start).days) < seen]] = IN_A_BREAK
        blanks.append(np.tile(blank, size))
    days = np.concatenate(blanks)
    lengths = np.repeat((classes["days"].to_numpy() + 1) // 2, classes["len"].to_numpy())
    starts = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)

    clicks = published.rows("students/activity", lines=lines)
    places = 2 * starts[clicks["line"].to_numpy()] + clicks["day"].to_numpy()
    days[places] |= clicks["level"].to_numpy()
    text = _ALPHABET[8 * days[::2] + days[1::2]]
    buffers = pa.py_buffer(starts), pa.py_buffer(text)
    return pl.Series(pa.LargeStringArray.from_buffers(len(lengths), *buffers))
