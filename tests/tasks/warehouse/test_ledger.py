from dataclasses import replace
from datetime import date

import polars as pl
import pytest

from stillhere.tasks.settings.engagement import GridSettings
from stillhere.tasks.warehouse import digests, ledger, results
from stillhere.tasks.warehouse.ledger import Ledger
from support import blank
from support.scripted import COURSE, FEED, TERM, click, day, night, site


@pytest.fixture
def db():
    with blank.in_memory() as db:
        yield db


def parts(**inputs):
    return pl.DataFrame({"course_id": list(inputs), "inputs": list(inputs.values())})


def test_only_what_is_missing_or_changed_is_computed(db):
    asked = []

    def compute(missing):
        asked.append(missing["course_id"].to_list())
        return missing.select("course_id", value="inputs")

    def fetch(**inputs):
        return sorted(Ledger(db, results.REPORT_DETAILS).cached(parts(**inputs), compute)["value"])

    assert fetch(a="1") == ["1"]
    assert fetch(a="1", b="2") == ["1", "2"]
    assert fetch(a="3", b="2") == ["2", "3"]
    ledger.outdate(db, results.SCORING)
    assert fetch(b="2") == ["2"]
    ledger.outdate(db, results.CORE)
    assert fetch(b="2") == ["2"]
    assert asked == [["a"], ["b"], ["a"], ["b"]]


def test_renewing_gives_the_parts_that_came_went_or_changed(small):
    def renew(result, **inputs):
        return set(small.ledger(result).renew(parts(**inputs))["course_id"])

    renew(results.WORK, same="1", changed="1", gone="1")
    assert renew(results.WORK, same="1", changed="2", new="1") == {"changed", "gone", "new"}
    assert renew(results.WORK, same="1", changed="2", new="1") == set()
    assert not small.ledger(results.ACTIVITY).is_empty()


def test_a_result_that_gains_a_column_with_its_method_starts_afresh(small):
    ledger.outdate(small.db, results.SCORING)
    both = parts(a="1", b="1").with_columns(as_of=date(2014, 1, 1))
    small.ledger(results.GRID_CELLS).cached(both, lambda missing: missing)
    settings = small.settings.model_copy(update={"grid": GridSettings(rule="paper")})
    cells = replace(small, settings=settings).ledger(results.GRID_CELLS)
    assert cells.cached(both[0], lambda missing: missing.with_columns(new=1))["new"].item() == 1
    assert cells.outdated(both)["course_id"].to_list() == ["b"]


def test_checkpoints_and_the_last_week_are_kept(small):
    days = [date(2014, 10, 7), date(2014, 10, 8), date(2014, 11, 16)]
    keys = pl.DataFrame({"course_id": "AAA-2014J", "as_of": days})
    priors, scores = small.ledger(results.PRIORS), small.ledger(results.SCORES)
    priors.cached(keys, lambda missing: missing)
    scores.record(scores.outdated(keys))
    ledger.drop_spent(small.db, date(2014, 11, 18))
    assert sorted(priors.rows(keys)["as_of"]) == [days[0], days[2]]
    assert priors.outdated(keys)["as_of"].to_list() == [days[1]]
    assert scores.outdated(keys).is_empty()


def test_what_was_kept_of_a_course_goes_when_the_course_does(small):
    details, both = small.ledger(results.REPORT_DETAILS), parts(**{"AAA-2013J": "1", "gone": "1"})
    details.cached(both, lambda missing: missing)
    ledger.drop_spent(small.db, date(2014, 11, 18))
    assert details.rows(both)["course_id"].to_list() == ["AAA-2013J"]
    assert details.outdated(both)["course_id"].to_list() == ["gone"]


def test_a_late_click_changes_the_digests_from_its_own_day_on(tmp_path):
    snapshots = pl.DataFrame({"course_id": COURSE, "as_of": [day(2), day(3), day(4)]})
    found = []
    for clicks in [click(1, n) for n in range(5)], [click(1, 3), click(2, 9)]:
        with night(tmp_path, FEED + TERM, lms=site(clicks)) as ctx:
            found.append(
                [of(ctx.db, snapshots) for of in (digests.of_course, digests.of_all_courses)]
            )
    for before, after in zip(*found, strict=True):
        assert (before == after).to_list() == [True, False, False]
