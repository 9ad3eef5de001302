"""What a file means is settled by all of it, wherever its batches happen to end."""

import pytest

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.sources import activity, tabular
from support.project import rows, staged

DAYS = "strftime(to_timestamp(occurred_at), '%m-%d')"


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setattr(tabular, "BATCH_ROWS", 2)
    monkeypatch.setattr(activity, "ROWS_AT_ONCE", 2)

    def run(header, cells, query, keys='kind = "events"\nsignal = "attendance"'):
        lines = [f"student,course,{header}", *(f"{n},LAB,{each}" for n, each in enumerate(cells))]
        (tmp_path / "a.csv").write_text("\n".join(lines))
        with staged(tmp_path, f'[sources.a]\npath = "a.csv"\n{keys}') as ctx:
            return [value for (value,) in rows(ctx, f"{query} ORDER BY row")]

    return run


def test_one_row_settles_the_order_of_dates_and_what_an_empty_mark_means(read):
    cells = ["3/4/2024,absent", "3/5/2024,", "3/14/2024,present", "3/6/2024,", "3/7/2024,absent"]
    found = read("time,attended", cells, f"SELECT ({DAYS}, clicks) FROM staged.events")
    assert found == [("03-04", 0), ("03-14", 1), ("03-07", 0)]


def test_each_row_is_staged_once_whichever_period_it_falls_in(read):
    cells = ["2024-03-05", "2024-03-04", "never", "2024-03-05", "2024-03-06", "2024-03-05"]
    found = read("time", cells, f"SELECT {DAYS} FROM staged.events")
    assert found == ["03-05", "03-04", None, "03-05", "03-06", "03-05"]


def test_two_orders_are_refused_though_no_batch_has_both(read):
    with pytest.raises(DataError, match="both day-first and month-first"):
        read("time", ["14/3/2024", "4/3/2024", "3/14/2024", "3/4/2024"], "FROM staged.events")


def test_one_row_settles_the_decimal_mark(read):
    cells = ["3/4/2024,1.200", "3/5/2024,2.000", '3/14/2024,"7,5"']
    query = "SELECT (month(date), value) FROM staged.student_values"
    found = read("date,fees", cells, query, 'kind = "features"\nvalues = ["fees"]')
    assert found == [(3, 1200), (3, 2000), (3, 7.5)]


@pytest.mark.parametrize("keys", ['kind = "events"', 'kind = "features"\nvalues = ["fees"]'])
def test_a_file_with_no_rows(read, keys):
    assert read("time,fees", [], "SELECT row FROM staged.events", keys) == []
