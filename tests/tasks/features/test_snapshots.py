from datetime import date, timedelta

import polars as pl
import pytest

from stillhere.tasks.features.snapshots import in_sets


class Sizes:
    def __init__(self, students):
        self.query = lambda _: pl.DataFrame({"course_id": ["A", "B"], "students": students})


@pytest.mark.parametrize(
    ("students", "dates", "sizes"),
    [(10, 15, [15]), (10, 16, [8, 8]), (20_000, 6, [3, 3]), (500_000, 2, [1, 1]), (10, 0, [])],
)
def test_sets_hold_whole_dates_in_order_and_are_even_and_bounded(students, dates, sizes):
    days = [date(2024, 3, 1) + timedelta(n) for n in range(dates)]
    rows = [(course, day) for course in "BA" for day in reversed(days)]
    wanted = pl.DataFrame(rows, {"course_id": pl.String, "as_of": pl.Date}, orient="row")
    sets = in_sets(Sizes(students), wanted)
    assert [len(each) // 2 for each in sets] == sizes
    assert [row for each in sets for row in each.rows()] == [(c, d) for d in days for c in "AB"]
