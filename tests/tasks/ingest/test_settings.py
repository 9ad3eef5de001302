"""A corrected setting gives what a fresh project gives, or stops the run with a way out."""

import shutil
from datetime import timedelta

import polars as pl
import pytest

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.ingest import changes
from stillhere.tasks.ingest.fingerprints import of_value
from stillhere.tasks.operations.maintenance.retraction import retract_all
from stillhere.tasks.settings import Settings
from stillhere.tasks.settings.matching import MatchingSettings
from stillhere.tasks.settings.section import ConfigPath
from stillhere.tasks.settings.source import Bearing, Source
from stillhere.tasks.sources import KINDS as ALL_KINDS
from support import blank
from support.logs_report import Entry, write_report
from support.one_source import Project
from support.settings_cases import (
    COURSE,
    ELSEWHERE,
    EXTRACT,
    KINDS,
    MONTH_FIRST,
    PULLED,
    REGISTER,
    UNREAD,
    USED_AS,
    UTC,
    Kind,
    save,
    to_sqlite,
)

QUICK = [("events", "kinds"), ("events", "date_order"), ("registrar", "grades")]
CASES = [
    pytest.param(kind, key, marks=() if (kind, key) in QUICK else pytest.mark.thorough)
    for kind, its in KINDS.items()
    for key, case in its.cases.items()
    if case
]

# tests/tasks/outreach/test_contacts.py corrects the settings of the contacts.
INGESTED = [kind for kind in ALL_KINDS if kind != "contacts"]


@pytest.fixture(autouse=True)
def _urls(monkeypatch):
    for name in ("DATA_URL", "SAME_URL"):
        monkeypatch.setenv(name, "sqlite:///data.db")


@pytest.fixture
def new(tmp_path):
    with blank.in_memory() as db:
        yield lambda kind: Project(tmp_path, kind, db)


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    """A project that has had these settings from the start, over these nights."""
    made = {}

    def project(kind, settings, *nights):
        key = repr((kind, settings, nights))
        if key not in made:
            made[key] = Project(tmp_path_factory.mktemp("fresh"), kind, blank.in_memory())
            for night in nights:
                made[key].export(night).ingest(settings)
        return made[key]

    yield project
    for each in made.values():
        each.db.connection.close()


@pytest.mark.parametrize("kind", INGESTED)
def test_every_setting_has_a_case_that_agrees_with_its_bearing(new, kind):
    source, cases = new(kind).settings({}).sources["it"], KINDS[kind].cases
    bearings = {key: bearing for key, bearing, _ in source.own_settings()}
    bearings |= {f"settings.{key}": bearing for key, bearing in source.uses.items()}
    assert cases.keys() == bearings.keys() >= type(source).model_fields.keys()
    for key, case in cases.items():
        if case and bearings[key] != Bearing.WHERE_USED:
            assert case.stops == (bearings[key] in (Bearing.FIXED, Bearing.ONCE_SET)), key


@pytest.mark.parametrize(("kind", "key"), CASES)
def test_a_corrected_setting_gives_what_a_fresh_project_gives(new, fresh, kind, key):
    case, project = KINDS[kind].cases[key], new(kind)
    project.export(1).ingest(case.wrong)
    right = fresh(kind, case.right, 1)
    if project.stored() == right.stored():
        assert not case.matters or project.results() != right.results()
    else:
        assert case.matters
    if case.stops is False:
        project.export(2).ingest(case.right)
        project.assert_equals(fresh(kind, case.right, 1, 2))
        return
    if case.stops:
        setting = key.removeprefix("settings.")
        with pytest.raises(SettingsError, match=f"another {setting}, .* retract it --all"):
            project.export(2).ingest(case.right)
    # Another query gives other rows, so nothing shows that the first one's are still there.
    if key == "query":
        retract_all(project.db, "it")
    project.export(1).ingest(case.right)
    project.assert_equals(right)


@pytest.fixture
def upgrade(monkeypatch):
    return lambda: monkeypatch.setattr(changes, "READERS", (*changes.READERS, "tasks/context.py"))


def overwritten(project, settings=()):
    for night in (1, 2):
        project.export(night).ingest(settings)
    return project


def clicks(project):
    return project.db.connection.sql("SELECT sum(clicks) FROM history.events").fetchall()[0][0]


@pytest.mark.parametrize("kind", INGESTED)
@pytest.mark.thorough
def test_the_settings_that_a_source_does_not_use_neither_read_it_again_nor_change_its_rows(
    new, fresh, kind
):
    project = new(kind).export(1)
    settings = project.settings({})
    assert {key.partition(".")[0] for key in ELSEWHERE} | UNREAD == set(Settings.model_fields)
    assert {f"matching.{key}" for key in MatchingSettings.model_fields} <= ELSEWHERE.keys()
    used = {USED_AS.get(key, key) for key in settings.sources["it"].uses}
    others = {key: value for key, value in ELSEWHERE.items() if key not in used}
    project.ingest(others)
    assert project.stored() == fresh(kind, {}, 1).stored()
    assert project.ingest() == 0 or kind == "moodle-db"


@pytest.mark.thorough
def test_no_harmless_change_stops_a_source_whose_files_have_gone(new, fresh, upgrade):
    project = overwritten(new("events"), REGISTER)
    shutil.move(project.folder / "data", project.folder / "moved")
    more = REGISTER | {"S.path": '"moved/*.csv"', "S.register_marks.Ferien": '"ignore"'}
    project.ingest(more)
    upgrade()
    project.ingest(more, name="renamed")
    project.ingest(more | {"S.signal": '"attendance"'}, name="renamed")
    project.ingest(more)
    project.assert_equals(fresh("events", REGISTER, 1, 2))


def test_a_date_order_may_be_given_where_the_rows_needed_none(new):
    project = new("events").export(1)
    for day, order in [(20, None), (21, None), (4, '"day-first"')]:
        save(project.folder, "data/a.csv", "student,time", f"S11,{day}/03/2024 10:00")
        project.ingest({"S.date_order": order})
    assert clicks(project) == 3


@pytest.mark.thorough
def test_the_time_zone_may_be_corrected_where_the_times_are_instants(new):
    project = new("events").export(1)
    for day, zone in [(20, UTC), (21, UTC), (21, {})]:
        save(project.folder, "data/a.csv", "student,time", f"S11,2024-03-{day}T11:30:00Z")
        project.ingest(zone)
    assert [str(row[2]) for row in project.results()["daily_activity"]] == [
        "2024-03-21",
        "2024-03-22",
    ]


def test_a_stop_changes_nothing_and_the_setting_can_be_put_back(new, fresh):
    project = new("events")
    project.export(1).ingest()
    project.export(2)
    before = project.stored(), project.db.connection.table("state").fetchall()
    with pytest.raises(SettingsError):
        project.ingest(UTC)
    assert (project.stored(), project.db.connection.table("state").fetchall()) == before
    project.ingest()
    assert project.stored() == fresh("events", {}, 1, 2).stored()


@pytest.mark.parametrize("fate", ["grown", "renamed", "deleted"])
@pytest.mark.thorough
def test_rows_are_replaced_only_if_their_file_is_still_there_in_some_form(new, fresh, fate):
    project, every_file = new("events").export(1), {"S.path": '"data"'}
    project.ingest(every_file | MONTH_FIRST.wrong)
    file = project.folder / "data/a.csv"
    first = file.read_text()
    project.export(2)
    if fate == "grown":
        file.write_text(first + file.read_text().partition("\n")[2])
    elif fate == "renamed":
        file.with_name("b.csv").write_text(first)
    else:
        file.rename(file.with_name("b.csv"))
        with pytest.raises(SettingsError, match="another date_order"):
            project.ingest(every_file)
        return
    project.ingest(every_file)
    assert project.results() == fresh("events", {}, 1, 2).results()


@pytest.mark.parametrize("is_purged", [False, True])
@pytest.mark.thorough
def test_a_database_is_pulled_whole_again_unless_it_has_been_purged(new, is_purged):
    project = new("events")
    days = [1, 10, 20]
    for held, zone in [(days[:2], UTC), (days, UTC), (days[is_purged:], {})]:
        times = [f"2024-03-{day:02} 23:30" for day in held]
        to_sqlite(project.folder / "data.db", a=pl.DataFrame({"student": "S11", "time": times}))
        if is_purged and not zone:
            with pytest.raises(SettingsError, match="another timezone"):
                project.ingest(PULLED)
            return
        project.ingest(PULLED | zone)
    assert [row[2].day for row in project.results()["daily_activity"]] == days


@pytest.mark.parametrize("fate", ["thinned", "changed of late", "given up for files"])
@pytest.mark.thorough
def test_rows_that_a_database_no_longer_gives_are_never_replaced(new, upgrade, fate):
    project = new("events")

    def hold(*days):
        rows = pl.DataFrame({"student": "S11", "time": [f"2024-03-{d:02} 10:00" for d in days]})
        to_sqlite(project.folder / "data.db", a=rows)
        return rows

    hold(1, 10, 20)
    project.ingest(PULLED)
    settings = PULLED
    if fate == "given up for files":
        save(project.folder, "data/a.csv", hold(21).write_csv())
        settings = PULLED | {"S.path": '"data"', "S.url_env": None}
    else:
        hold(*((1, 20, 21) if fate == "thinned" else (1, 10, 21)))
    project.ingest(settings)
    upgrade()
    project.ingest(settings)
    assert clicks(project) == 4
    if fate != "changed of late":
        with pytest.raises(SettingsError, match="another timezone"):
            project.ingest(settings | UTC)


@pytest.mark.thorough
def test_a_moodle_log_with_local_times_is_stored_once_after_a_correction_and_an_upgrade(
    new, fresh, upgrade
):
    project = new("moodle-tables").export(1)
    project.ingest(EXTRACT | UTC)
    project.ingest(EXTRACT)
    upgrade()
    project.ingest(EXTRACT)
    assert project.stored() == fresh("moodle-tables", EXTRACT, 1).stored()


@pytest.mark.parametrize(
    ("time", "name", "wrong", "right"),
    [
        ("6 March, 10:00", "a", {"terms.24S1": "{start = 2023-02-19, end = 2023-06-23}"}, {}),
        ("3/09/24, 10:00", "a", {"terms.24S1": "{start = 2024-08-01, end = 2024-10-01}"}, {}),
        (
            "3/04/24, 10:00",
            "a",
            {"terms.24S1": "{start = 2024-04-20, end = 2024-06-01}"},
            {"S.date_order": '"month-first"'},
        ),
        ("13/03/24, 10:00", f"{COURSE}/logs_M101", {"terms.24S1": None}, {}),
    ],
)
@pytest.mark.thorough
def test_a_download_is_read_again_where_the_calendar_decided_something(
    new, time, name, wrong, right
):
    project = new("moodle-logs")
    write_report(project.folder / f"logs/{name}.csv", [Entry(time)])
    guessing = {"S.path": '"logs/**/*.csv"', "S.date_order": None}
    guessing |= {"S.course_id": None} if "/" in name else {}
    found = []
    for settings in (wrong, right):
        project.ingest(guessing | settings)
        events = (
            "SELECT lms_course_id, strftime(to_timestamp(occurred_at), '%Y-%m') FROM history.events"
        )
        found.append(project.db.connection.sql(events).fetchall())
    assert found[0] != found[1] == [(COURSE, "2024-03")]


@pytest.mark.thorough
def test_corrected_kinds_sum_the_stored_days_again_and_bring_back_a_course(new, fresh):
    everything_ignored = {"S.kinds": '{lab = "ignore", poll = "ignore", "room 4" = "ignore"}'}
    project = overwritten(new("events"), everything_ignored)
    assert project.results()["courses"] == []
    save(project.folder, "data/a.csv", "student,time")
    project.ingest()
    assert project.results() == fresh("events", {}, 1, 2).results()
    project.ingest(everything_ignored)
    assert project.results()["courses"] == []


@pytest.mark.thorough
def test_a_cell_that_changes_no_outcome_adds_no_version_of_an_enrolment(new):
    project, found = new("registrar").export(1), []
    for night, status in enumerate(["active", "current"]):
        save(project.folder, "data/a.csv", "student,status", f"S11,{status}")
        project.today += timedelta(night)
        project.ingest()
        found.append(project.results()["enrolments"])
    assert found[0] == found[1] != []


def test_the_order_within_a_set_is_no_change_of_a_setting():
    # These collide in a small table, so each set keeps the order in which it was filled.
    one, other = map(set, [(0, 8), (8, 0)])
    assert list(one) != list(other)
    assert of_value(one) == of_value(other) != of_value({0})


class Plugin(Source):
    """As the manual shows one, with nothing declared."""

    path: ConfigPath
    clicks: int = 1

    def read(self, intake):
        if intake.changed(self.path):
            row = {"event_id": 1, "occurred_at": int(self.path.read_text()), "clicks": self.clicks}
            intake.add("events", pl.DataFrame([row]))


def test_any_setting_of_a_plugin_but_a_path_is_taken_to_bear_on_its_rows(new, monkeypatch):
    monkeypatch.setitem(ALL_KINDS, "plugin", f"{__name__}:Plugin")
    monkeypatch.setitem(KINDS, "plugin", Kind(None, {"S.path": '"b"'}, {}))
    project = new("plugin")
    save(project.folder, "a", "1710000000")
    project.ingest({"S.path": '"a"', "S.clicks": "5"})
    (project.folder / "a").rename(project.folder / "b")
    project.ingest(UTC)
    assert clicks(project) == 1
    save(project.folder, "b", "1720000000")
    with pytest.raises(SettingsError, match="another clicks"):
        project.ingest(UTC | {"S.clicks": "5"})
