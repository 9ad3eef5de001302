"""What release 0.2.0 remembered of a source, in the shapes in which it wrote it."""

import hashlib
from datetime import date

import pytest

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.ingest import memory, planning
from stillhere.tasks.operations.maintenance.retraction import retract_all
from stillhere.tasks.warehouse.state import remember
from support import blank
from support.one_source import Project
from support.settings_cases import EXTRACT, UTC, save

pytestmark = pytest.mark.thorough


@pytest.fixture
def db():
    with blank.in_memory() as db:
        yield db


def as_released(project, state, *files, zone="Pacific/Auckland", **more):
    db = project.db
    db.connection.execute("UPDATE history.records SET as_read = NULL")
    seen = {
        name: {"stamp": [len(data), 1, 1], "content": hashlib.sha1(data).hexdigest()}
        for name in files
        for data in [(project.folder / name).read_bytes()]
    }
    remember(db, "source:it", {"state": state, "files": seen, "code": "older"} | more)
    remember(db, "read_with", {"hash_key": "unhashed", "student_id": "idnumber", "timezone": zone})


def test_an_undated_extract_keeps_its_date_and_its_grades_are_not_half_corrected(tmp_path, db):
    project = Project(tmp_path, "registrar", db)
    for night in (1, 2):
        project.export(night).ingest()
    before = project.results()
    version = {"digest": "0", "dates": ["2025-01-10"], "setting": None, "undated_courses": []}
    as_released(project, {"a.csv": version}, "data/a.csv", retracted=["2024-12-01"])
    project.today = date(2025, 2, 1)
    project.ingest()
    assert project.results() == before
    known = memory.recall(db, project.settings({}), "it")
    assert known.versions["a.csv"].dates == [date(2025, 1, 10)]
    assert known.retracted == {date(2024, 12, 1)}

    project.ingest({"S.grades": '{Q = "pass", ZW = "withdrawn", NEW = "fail"}'})
    with pytest.raises(SettingsError, match="another grades"):
        project.ingest({"S.grades": '{Q = "fail", ZW = "withdrawn"}'})


@pytest.mark.parametrize("last_zone", ["UTC", "Pacific/Auckland"])
def test_a_log_with_local_times_follows_a_zone_corrected_with_the_upgrade_or_before(
    tmp_path, db, last_zone
):
    project, log = Project(tmp_path, "moodle-tables", db).export(1), "mdl_logstore_standard_log.csv"
    project.ingest(EXTRACT | UTC)
    state = {"log_files": {log: [(tmp_path / "extract" / log).stat().st_size, 1, 0]}}
    as_released(project, state, "extract/mdl_user.csv", zone=last_zone, none_overwritten=True)
    project.ingest(EXTRACT)
    # 23:30 on 4 March in Auckland.
    assert db.connection.sql("SELECT occurred_at FROM history.events").fetchall() == [(1709548200,)]


@pytest.mark.parametrize("remedy", ["retract", "accept"])
def test_a_grown_log_whose_zone_was_corrected_before_the_upgrade_is_not_stored_twice(
    tmp_path, db, monkeypatch, remedy
):
    project, log = Project(tmp_path, "moodle-tables", db).export(1), "mdl_logstore_standard_log.csv"
    lines = ["id,userid,timecreated", "1,11,2024-03-04 23:30:00", "2,11,2024-03-05 23:30:00"]
    save(tmp_path / "extract", log, *lines[:2])
    project.ingest(EXTRACT | UTC)
    state = {"log_files": {log: [(tmp_path / "extract" / log).stat().st_size, 1, 0]}}
    as_released(project, state, "extract/mdl_user.csv", none_overwritten=True)
    save(tmp_path / "extract", log, *lines)
    with pytest.raises(SettingsError, match="another timezone"):
        project.ingest(EXTRACT)
    if remedy == "retract":
        retract_all(db, "it")
    else:
        monkeypatch.setattr(planning, "is_accepted", lambda *_: True)
    project.ingest(EXTRACT)
    times = db.connection.sql("SELECT occurred_at FROM history.events ORDER BY ALL").fetchall()
    # 23:30 on 4 March in Auckland or as it was stored, in UTC, and then on 5 March in Auckland.
    assert times == [(1709548200 if remedy == "retract" else 1709595000,), (1709634600,)]


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Pacific/Auckland"])
def test_times_whose_zone_was_ignored_are_not_stored_again_beside_themselves(tmp_path, db, zone):
    project = Project(tmp_path, "events", db)
    save(tmp_path, "data/a.csv", "student,time", "S11,2024-03-04 20:30")
    project.ingest()
    save(tmp_path, "data/a.csv", "student,time", f"S11,2024-03-04 20:30 {zone}")
    as_released(project, {}, "data/a.csv", none_overwritten=False)
    if zone == "Pacific/Auckland":
        project.ingest()
    else:
        with pytest.raises(SettingsError, match="retract it --all"):
            project.ingest()
    assert len(project.stored()["history.events"]) == 1
