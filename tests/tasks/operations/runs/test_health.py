from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from stillhere.tasks.operations.runs.health import has_last_night
from stillhere.tasks.operations.runs.records import RunRecord
from stillhere.tasks.settings import Settings
from stillhere.tasks.sources import KINDS

SETTINGS = Settings.model_validate(
    {"sources": {"ou": {"kind": "oulad", "path": "."}}}, context={"kinds": KINDS}
)
AUCKLAND = ZoneInfo("Pacific/Auckland")
# 02:00 on 10 June in Auckland.
ON_TIME = datetime(2024, 6, 9, 14)


@pytest.mark.parametrize(
    ("status", "started_at", "now", "expected"),
    [
        ("succeeded", ON_TIME, (10, 23), True),
        ("succeeded", ON_TIME, (11, 1), True),
        ("succeeded", ON_TIME, (11, 7), False),
        ("succeeded", datetime(2024, 6, 10, 12, 30), (11, 1), False),
        ("failed", ON_TIME, (10, 23), False),
    ],
)
def test_a_monitor_is_not_alarmed_before_tonights_run_is_due(status, started_at, now, expected):
    run = RunRecord(
        run_id="1",
        command="run",
        as_of=date(2024, 6, 9),
        status=status,
        started_at=started_at,
        code_version="",
        settings_hash="",
    )
    assert has_last_night(SETTINGS, [run], datetime(2024, 6, *now, tzinfo=AUCKLAND)) == expected
