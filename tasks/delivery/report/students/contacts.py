"""The contacts that a page needs: those that it follows up, and those that bar a student."""

from datetime import date, timedelta

import polars as pl
from polars import col

from stillhere.tasks.delivery.report.published import Published
from stillhere.tasks.settings.outreach import LIFTING, REQUEST

FOLLOWED_DAYS = 28
_BEARS_ON_A_CALL = col("outcome").is_in([REQUEST, LIFTING, "unknown"])


def of_each(
    published: Published, events: pl.DataFrame, ids: pl.DataFrame, issued_on: date | None
) -> pl.DataFrame:
    """Each student's `contacts`, oldest first, and when they were last active and handed work in.

    `course_contacts` is as much as a lecturer sees.
    """
    since = published.as_of - timedelta(FOLLOWED_DAYS)
    is_followed = (col("date") >= since) | (col("follow_up_on") >= since)
    contacts = events.drop_nulls("outcome").reverse()
    followed = contacts.filter(is_followed).select("student_id", "date")
    first = followed["date"].min() or since
    signs = published.rows("students/signs", contacted=followed, ids=ids, since=first)
    # A later contact closes an earlier one's follow-up, so it has to be there too.
    is_needed = _BEARS_ON_A_CALL | is_followed.fill_null(False).cum_max()
    is_of_this_list = col("date") >= (issued_on or date.max)
    whole = pl.struct("date", "outcome", "by", "follow_up_on", "is_web")
    return (
        contacts.group_by("student_id")
        .agg(
            contacts=whole.filter(is_needed),
            course_contacts=pl.struct("date", "outcome", "is_web").filter(
                _BEARS_ON_A_CALL | is_of_this_list
            ),
        )
        .join(signs, "student_id", how="left")
    )
