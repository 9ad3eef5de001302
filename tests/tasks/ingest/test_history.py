import random
from datetime import UTC, date, datetime

import polars as pl
import pytest

from stillhere.flows.config import load_settings
from stillhere.tasks.context import Context
from stillhere.tasks.ingest.history import _store_events
from stillhere.tasks.ingest.staging import staging
from stillhere.tasks.warehouse import Warehouse
from support.project import rows
from support.scripted import FEED, REGISTRAR, TERM, click, day, night, record, site

DAILY = "SELECT date, clicks FROM daily_activity ORDER BY date"


def test_rereading_a_late_row_and_a_purge_neither_lose_nor_double_a_click(tmp_path):
    first, second, late = click(1, 0), click(1, 5), click(1, 2)
    for events in ([first, first, second], [first, second, late], [second]):
        with night(tmp_path, FEED + TERM, lms=site(events)) as ctx:
            found = rows(ctx, DAILY)
    assert found == [(day(0), 1), (day(2), 1), (day(5), 1)]


@pytest.mark.thorough
def test_a_log_is_read_again_in_less_memory_than_a_list_of_its_rows_takes(tmp_path):
    log = "SELECT 'lms' source, range event_id, range occurred_at, 1 clicks FROM range($rows)"
    config = tmp_path / "stillhere.toml"
    config.write_text('[sources.lms]\nkind = "events"\npath = "."\n')
    with Warehouse.open(tmp_path / "large.duckdb", memory_limit="120MB") as db:
        db.run("SET threads = 2")
        with staging(Context(db, load_settings(config)), day(0), tmp_path / "scratch"):
            db.run(f"INSERT INTO history.events BY NAME {log}", rows=3_000_000)
            db.run(f"INSERT INTO staged.events BY NAME {log}", rows=3_000_005)
            added = _store_events(db, pl.DataFrame({"source": "lms", "read_after": 0}))
        assert added.rows() == [("lms", 5, 3_000_000)]
        assert len(db.connection.table("history.events")) == 3_000_005


@pytest.mark.thorough
def test_a_rebuilt_site_that_uses_an_id_again_loses_nothing(tmp_path):
    for number in (0, 1):
        with night(tmp_path, FEED + TERM, lms=site([click(1, number, event_id=1)])) as ctx:
            found = rows(ctx, DAILY)
    assert found == [(day(0), 1), (day(1), 1)]


@pytest.mark.thorough
def test_days_are_local_across_a_change_of_daylight_saving(tmp_path):
    # Auckland's 7 April 2024 had 25 hours: from 11:00 UTC on the 6th to 12:00 UTC on the 7th.
    moments = [(6, 10, 59), (6, 11, 0), (7, 11, 59), (7, 12, 0)]
    events = [
        click(1, 0, occurred_at=int(datetime(2024, 4, *moment, tzinfo=UTC).timestamp()))
        for moment in moments
    ]
    with night(tmp_path, FEED + TERM, "Pacific/Auckland", lms=site(events)) as ctx:
        assert rows(ctx, DAILY) == [(date(2024, 4, d), n) for d, n in [(6, 1), (7, 2), (8, 1)]]


@pytest.mark.thorough
def test_a_change_to_the_passive_events_applies_to_stored_events(tmp_path):
    events = [click(1, 0, event_name="course_viewed"), click(1, 0, event_name="user_graded")]
    with night(tmp_path, FEED + TERM, lms=site(events)) as ctx:
        assert rows(ctx, DAILY) == [(day(0), 1)]
    with night(tmp_path, FEED + TERM + "[activity]\npassive_events = []\n") as ctx:
        assert rows(ctx, DAILY) == [(day(0), 2)]


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(2))
def test_extracts_give_the_same_history_in_any_order(tmp_path, seed):
    chance = random.Random(seed)
    extracts = [
        [
            record(student, number, state=chance.choice(["enrolled"] * 3 + ["withdrawn"]))
            for student in range(30)
            if chance.random() < 0.9
        ]
        for number in (1, 3, 5, 7)
    ]
    everything = {"records": [row for extract in extracts for row in extract]}
    with night(tmp_path / "at once", REGISTRAR + TERM, records=everything) as ctx:
        expected = rows(ctx, "FROM history.records ORDER BY ALL")
    assert len(expected) < len(everything["records"])
    for extract in chance.sample(extracts, 4):
        with night(tmp_path / "shuffled", REGISTRAR + TERM, records={"records": extract}) as ctx:
            found = rows(ctx, "FROM history.records ORDER BY ALL")
    assert found == expected


def test_a_student_whose_row_is_in_quarantine_has_not_vanished(tmp_path):
    records = [record(1, 0), record(2, 0), record(1, 30), record(2, 30, problem="unreadable")]
    with night(tmp_path, REGISTRAR + TERM, records={"records": records}) as ctx:
        assert rows(ctx, "SELECT DISTINCT state FROM enrolments") == [("enrolled",)]


@pytest.mark.thorough
def test_a_first_extract_revised_the_same_day_still_speaks_for_the_past(tmp_path):
    withdrawn = record(1, 50, state="withdrawn", withdrawn_on=day(10), is_revision=True)
    for row in (record(1, 50), withdrawn, withdrawn):
        with night(tmp_path, REGISTRAR + TERM, records={"records": [row]}) as ctx:
            found = rows(ctx, "SELECT known_from, state FROM enrolments ORDER BY known_from")
    assert found == [(day(0), "enrolled"), (day(50), "withdrawn")]
