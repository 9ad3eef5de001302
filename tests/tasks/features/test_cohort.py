import random
from collections import Counter
from datetime import date

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from stillhere.tasks.features.cohort import cohort
from stillhere.tasks.features.rfd import rfd_features
from stillhere.tasks.features.snapshots import running
from support.scripted import COURSE, FEED, REGISTRAR, TERM, click, day, night, record, site
from support.tiers import thorough


def by_definition(clicks, breaks, today, threshold):
    """Frequency, recency and duration, counted a day at a time."""
    teaching, active = 0, set()
    for number in range(today + 1):
        teaching += not any(first <= number <= last for first, last in breaks)
        if clicks[number] > threshold and teaching:
            active.add(teaching)
    return len(active), max(active, default=0), teaching


@pytest.mark.parametrize("seed", [0, *thorough(1, 2, 3)])
def test_every_cell_of_a_random_calendar_follows_the_definition(tmp_path, seed):
    chance = random.Random(seed)
    firsts = [0 if seed == 0 else chance.randrange(10), chance.randrange(5, 30)]
    breaks = [(first, first + chance.randrange(8)) for first in firsts]
    clicks = {str(n): Counter(chance.choices(range(-5, 40), k=n * 8)) for n in range(12)}
    events = [click(user, n) for user, days in clicks.items() for n in days.elements()]
    declared = ", ".join(f"[{day(first)}, {day(last)}]" for first, last in breaks)
    settings = f"{FEED.replace('feed', 'export')}{REGISTRAR}{TERM}breaks = [{declared}]\n"
    records = {"records": [record(user, 0) for user in clicks]}
    cells = pl.DataFrame({"course_id": COURSE, "as_of": [day(today) for today in range(38)]})
    with night(tmp_path, settings, lms=site(events), records=records) as ctx:
        found = cohort(ctx.db, cells)
        modelled = pl.concat(
            rfd_features(ctx, cells.with_columns(recipe=pl.lit("active_days"), threshold=threshold))
            for threshold in (1, 3)
        )
    assert modelled.height == 4 * found.height
    for row in modelled.iter_rows(named=True):
        own, today = clicks[row["student_id"]], (row["as_of"] - day(0)).days
        assert row["frequency"] == by_definition(own, breaks, today, row["threshold"])[0]
    assert found.height == cells.height * len(clicks)
    for row in found.iter_rows(named=True):
        own, today = clicks[row["student_id"]], (row["as_of"] - day(0)).days
        expected = by_definition(own, breaks, today, 0)
        assert (row["frequency"], row["recency"], row["duration"]) == expected
        assert row["clicks"] == sum(own[number] for number in range(today + 1))


def test_oulad_equals_an_independent_query_of_the_raw_files(oulad, shared):
    def raw(table):
        rows = pl.scan_parquet(shared / "data" / "oulad" / f"{table}.parquet")
        return rows.filter(pl.col("code_presentation") == "2014J").with_columns(
            course_id=pl.col("code_module") + "-2014J", student_id=pl.col("id_student").cast(str)
        )

    keys = ["course_id", "student_id"]
    activity = (
        raw("studentVle")
        .filter(pl.col("date").is_between(0, 48))
        .group_by(keys)
        .agg(
            frequency=pl.col("date").n_unique(),
            recency=pl.col("date").max() + 1,
            clicks=pl.col("sum_click").sum(),
        )
    )
    expected = (
        raw("studentRegistration")
        .filter(pl.col("date_registration").fill_null(0) <= 48)
        .filter(pl.col("date_unregistration").fill_null(999) > 48)
        .select(keys)
        .join(activity, on=keys, how="left")
        .fill_null(0)
        .sort(keys)
        .collect()
    )
    found = cohort(oulad.db, running(oulad.db, date(2014, 11, 18)))
    assert found.height == 6166
    assert_frame_equal(found.select(expected.columns), expected, check_dtypes=False)
