"""Three nights of a real Moodle, against their answer key."""

import re
import shutil
from datetime import date, timedelta

import polars as pl
import pytest

from stillhere.tasks.features import snapshots
from stillhere.tasks.features.cohort import cohort
from stillhere.tasks.features.measures import measure
from support.moodle import RELEASED_COLUMNS, load
from support.project import ingested, rows

pytestmark = pytest.mark.world

NIGHTS = (date(2024, 3, 24), date(2024, 5, 12), date(2024, 8, 18))
FILES = 'timezone = "UTC"\n[sources.lms]\nkind = "moodle-tables"\npath = "export"\n'
DATABASE = 'timezone = "UTC"\n[sources.lms]\nkind = "moodle-db"\nurl_env = "MOODLE_URL"\n'
# It keeps Moodle's default end date, and is skipped.
YEAR = "YEAR101-24S1"


@pytest.fixture(scope="module")
def data(shared):
    return shared / "data" / "moodle-two-terms"


def key(data, name):
    """A part of the key, with Moodle's user ids, which are published without a registrar."""
    users = pl.read_csv(data / "2024-08-18/mdl_user.csv", infer_schema=False)
    truth = pl.read_csv(data / f"truth_{name}.csv", try_parse_dates=True)
    ids = dict(users.select("idnumber", "id").rows())
    truth = truth.with_columns(pl.col("idnumber").cast(pl.String).replace_strict(ids))
    return truth.filter(pl.col("course") != YEAR)


def work(ctx, as_of):
    """Each student on a roll, with their pieces due and missed and their visible marks."""
    running = snapshots.running(ctx.db, as_of)
    found = measure(ctx.db, cohort(ctx.db, running), running)
    marks = rows(
        ctx,
        "SELECT course_id, student_id FROM marks "
        "WHERE known_from <= $1 AND $1 < known_until AND score IS NOT NULL",
        as_of,
    )
    columns = found.select("as_of", "course_id", "student_id", "work_due", "work_missed")
    return sorted((*row, marks.count(row[1:3])) for row in columns.rows())


def export(data, night, folder, columns=None):
    shutil.rmtree(folder / "export", ignore_errors=True)
    (folder / "export").mkdir()
    for path in (data / str(night)).iterdir():
        table = pl.read_csv(path, infer_schema=False)
        if columns is None:
            shutil.copyfile(path, folder / "export" / path.name)
        elif wanted := columns.get(path.stem.removeprefix("mdl_")):
            table.select(wanted.split()).write_csv(folder / "export" / path.name)


@pytest.mark.parametrize("way", ["files", "postgres", "mariadb"])
def test_each_night_matches_the_key_and_changes_no_earlier_one(
    data, way, request, tmp_path, monkeypatch
):
    if way != "files":
        server = request.getfixturevalue(way)
        name = server.new_database()
        monkeypatch.setenv("MOODLE_URL", server.url(name))
    truth, roll, days = (key(data, part) for part in ("work", "roll", "days"))
    for number, night in enumerate(NIGHTS):
        if way == "files":
            export(data, night, tmp_path)
        else:
            load(server, name, data / str(night))
        settings = FILES if way == "files" else DATABASE + "overlap_rows = 0"
        with ingested(tmp_path, settings, night + timedelta(1)) as ctx:
            for as_of in NIGHTS[: number + 1]:
                found = work(ctx, as_of)
                assert found == sorted(truth.filter(as_of=as_of).rows())
                assert [row[:3] for row in found] == sorted(roll.filter(as_of=as_of).rows())
            active = rows(
                ctx,
                "SELECT course_id, student_id, date FROM daily_activity "
                "JOIN courses USING (course_id) WHERE date >= start_date",
            )
            assert sorted(active) == sorted(days.filter(pl.col("date") <= night).rows())
            [warning] = [each.message for each in ctx.findings if each.status == "warning"]
            assert re.match(f"{YEAR} .* a year after its start", warning)


def test_a_first_read_weeks_later_knows_what_students_could_see_then(data, tmp_path):
    export(data, NIGHTS[1], tmp_path)
    with ingested(tmp_path, FILES) as ctx:
        assert work(ctx, NIGHTS[0]) == sorted(key(data, "work").filter(as_of=NIGHTS[0]).rows())


def test_with_the_first_releases_columns_nothing_is_claimed_until_the_rest_are_given(
    data, tmp_path
):
    export(data, NIGHTS[1], tmp_path, RELEASED_COLUMNS)
    with ingested(tmp_path, FILES) as ctx:
        assert {row[3:5] for row in work(ctx, NIGHTS[1])} == {(None, None)}
        assert rows(ctx, "SELECT DISTINCT release_known FROM marks") == [(False,)]
        [told] = [each.message for each in ctx.findings if each.check_name == "moodle_incomplete"]
        assert "mdl_course_modules, " in told and "mdl_grade_grades (excluded, hidden)" in told

    export(data, NIGHTS[1], tmp_path)
    with ingested(tmp_path) as ctx:
        for night in NIGHTS[:2]:
            assert work(ctx, night) == sorted(key(data, "work").filter(as_of=night).rows())
        assert rows(ctx, "SELECT DISTINCT release_known FROM marks") == [(True,)]
