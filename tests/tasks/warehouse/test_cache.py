from datetime import date

import polars as pl

from stillhere.tasks.warehouse import cache
from support.scripted import COURSE, FEED, TERM, click, day, night, site


def test_only_what_is_missing_or_changed_is_computed(small):
    asked = []

    def compute(keys):
        asked.append(keys["course_id"].to_list())
        return keys.select("course_id", "as_of", value="digest")

    def fetch(**digests):
        keys = pl.DataFrame({"course_id": list(digests), "digest": list(digests.values())})
        keys = keys.with_columns(as_of=date(2014, 1, 1))
        return sorted(cache.cached(small.db, "grid_choices", keys, compute)["value"])

    assert fetch(a="1") == ["1"]
    assert fetch(a="1", b="2") == ["1", "2"]
    assert fetch(a="3", b="2") == ["2", "3"]
    cache.clear(small.db)
    assert fetch(b="2") == ["2"]
    assert asked == [["a"], ["b"], ["a"], ["b"]]


def test_pruning_keeps_checkpoints_and_the_last_week(small):
    days = [date(2014, 10, 7), date(2014, 10, 8), date(2014, 11, 16)]
    keys = pl.DataFrame({"course_id": "AAA-2014J", "as_of": days, "digest": "x"})
    cache.cached(small.db, "grid_choices", keys, lambda missing: missing)
    cache.prune(small.db, date(2014, 11, 18))
    assert sorted(small.db.connection.table("cache.grid_choices").pl()["as_of"]) == [
        days[0],
        days[2],
    ]


def test_a_late_click_changes_the_digests_from_its_own_day_on(tmp_path):
    snapshots = pl.DataFrame({"course_id": COURSE, "as_of": [day(2), day(3), day(4)]})
    with night(tmp_path, FEED + TERM, lms=site([click(1, n) for n in range(5)])) as ctx:
        before = cache.digests(ctx.db, snapshots)
    with night(tmp_path, FEED + TERM, lms=site([click(1, 3), click(2, 9)])) as ctx:
        after = cache.digests(ctx.db, snapshots)
    for digest in ("course_digest", "world_digest"):
        assert (before[digest] == after[digest]).to_list() == [True, False, False]
