import hashlib
import hmac

import pytest

from stillhere.tasks.base.errors import DataError, SettingsError
from stillhere.tasks.ingest import gate
from support.project import counts, rows
from support.scripted import FEED, REGISTRAR, TERM, click, day, night, noon, record, site

HASHED = FEED + REGISTRAR + TERM + '[matching]\nhash_key_env = "ID_KEY"\n'


def clicks(good, bad):
    in_milliseconds = [click(1, 0, occurred_at=noon(0) * 1000) for _ in range(bad)]
    return [click(1, 0) for _ in range(good)] + in_milliseconds


def test_a_few_bad_rows_go_to_quarantine_and_the_numbers_add_up(tmp_path, monkeypatch):
    monkeypatch.setattr(gate, "BATCH_ROWS", 30)
    events = [*clicks(97, 2), click(1, 0, problem="the time cannot be read")]
    with night(tmp_path, FEED + TERM, lms=site(events)) as ctx:
        assert rows(ctx, "SELECT file, row, reason FROM quarantine ORDER BY row") == [
            ("events.csv", 99, "the time is not between 1990 and 2100"),
            ("events.csv", 100, "the time is not between 1990 and 2100"),
            ("events.csv", 101, "the time cannot be read"),
        ]
        assert counts(ctx, "rows.events") == {
            "rows.events.read": 100,
            "rows.events.stored": 97,
            "rows.events.quarantined": 3,
        }
        assert counts(ctx, "events.counted") == {"events.counted": 97}


@pytest.mark.thorough
def test_a_corrected_row_leaves_the_quarantine(tmp_path):
    events = clicks(50, 1)
    with night(tmp_path, FEED + TERM, lms=site(events)):
        events[-1]["occurred_at"] = noon(1)
    with night(tmp_path, FEED + TERM, lms=site(events)) as ctx:
        assert rows(ctx, "FROM quarantine") == []
        assert counts(ctx, "rows.events.already") == {"rows.events.already_stored": 50}


def test_too_many_bad_rows_leave_the_warehouse_byte_for_byte(tmp_path):
    with night(tmp_path, FEED + TERM, lms=site(clicks(5, 0))) as ctx:
        file = ctx.settings.warehouse_file
    before = file.read_bytes()
    expected = r"check bad_rows failed.*events.csv \(source lms\) has 10 bad rows of 100.*row 92"
    with (
        pytest.raises(DataError, match=expected),
        night(tmp_path, FEED + TERM, lms=site(clicks(90, 10))),
    ):
        pass
    assert file.read_bytes() == before
    assert not (file.parent / "scratch").exists()


def test_a_column_with_no_value_at_all_is_bad_rows(tmp_path):
    users = [{"lms_user_id": None, "student_id": "1"}] * 3
    with (
        pytest.raises(DataError, match="in 3, the user is missing"),
        night(tmp_path, FEED + TERM, lms={"lms_users": users}),
    ):
        pass


def test_ids_that_may_be_personal_are_refused_without_being_repeated(tmp_path):
    records = [record(f"canary{n}@example.org", 0) for n in range(5)]
    with (
        pytest.raises(DataError, match="hash_key_env") as caught,
        night(tmp_path, REGISTRAR + TERM, records={"records": records}),
    ):
        pass
    assert "canary" not in str(caught.value)


def test_hashed_ids_match_across_systems_and_the_key_cannot_change(tmp_path, monkeypatch):
    monkeypatch.setenv("ID_KEY", "first key")
    users = [{"lms_user_id": "1", "student_id": "Canary@Example.org"}]
    tables = {
        "lms": site([click(1, 2)], lms_users=users),
        "records": {"records": [record("canary@example.org", 0)]},
    }
    expected = hmac.new(b"first key", b"canary@example.org", hashlib.sha256).hexdigest()[:32]
    with night(tmp_path, HASHED, **tables) as ctx:
        assert rows(ctx, "SELECT student_id, date FROM daily_activity") == [(expected, day(2))]
    assert b"canary" not in ctx.settings.warehouse_file.read_bytes().lower()
    monkeypatch.setenv("ID_KEY", "second key")
    with pytest.raises(SettingsError, match="another hash key"), night(tmp_path, HASHED, **tables):
        pass


def test_a_few_staff_ids_and_an_event_from_the_future_do_not_stop_the_run(tmp_path):
    names = ["STAFF 1", "STAFF 2", "a", "b", "c"]
    users = [{"lms_user_id": str(n), "student_id": name} for n, name in enumerate(names)]
    with night(
        tmp_path, FEED + TERM, lms=site([click(3, 0), click(3, 9000)], lms_users=users)
    ) as ctx:
        assert rows(ctx, "SELECT count(student_id), count(*) FROM history.lms_users") == [(3, 5)]
        assert rows(ctx, "SELECT reason FROM quarantine") == [("the time is in the future",)]


def test_a_lone_bad_row_is_found_wherever_it_stands_in_its_batch(tmp_path, monkeypatch):
    monkeypatch.setattr(gate, "BATCH_ROWS", 20)
    odd = {0: {"clicks": -1}, 39: {"clicks": 100_001}, 70: {"occurred_at": None}}
    events = [click(1, 0, **{"clicks": 1} | odd.get(place, {})) for place in range(100)]
    with night(tmp_path, FEED + TERM, lms=site(events)) as ctx:
        assert rows(ctx, "SELECT row - 2, reason FROM quarantine ORDER BY row") == [
            (0, "the number of clicks is not between 0 and 100,000"),
            (39, "the number of clicks is not between 0 and 100,000"),
            (70, "the time is missing"),
        ]
