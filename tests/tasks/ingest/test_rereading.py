"""A change in the readers' code reads their files again, and that alone changes nothing."""

from datetime import timedelta

import polars as pl
import pytest

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.ingest import changes
from stillhere.tasks.simulation import AS_OF, TINY, simulate
from stillhere.tasks.sources.moodle_logs import source as logs_source
from stillhere.tasks.warehouse import schema
from support.project import TODAY, counts, ingested, opened, rows

pytestmark = pytest.mark.thorough

LATER = TODAY + timedelta(30)
JADE = """
[sources.records]
kind = "jade"
path = "*.csv"
[terms.24S1]
start = 2024-02-19
end = 2024-06-09
"""
LOGS = '[sources.logs]\nkind = "moodle-logs"\npath = "*.csv"\ncourse_id = "ALGO"\n'


@pytest.fixture
def edit_a_reader(monkeypatch):
    return lambda: monkeypatch.setattr(changes, "READERS", (*changes.READERS, "tasks/context.py"))


def history(ctx):
    """What the sources have said, less the record of when they were read."""
    names = {table.name for table in schema.in_layer("history")} - {"history.reads"}
    facts = "SELECT COLUMNS(lambda name: name <> 'last_read')"
    return {name: rows(ctx, f"{facts} FROM {name} ORDER BY ALL") for name in names}


def write_extract(path, students):
    lines = "".join(f"{student},MATH101-24S1\n" for student in students)
    path.write_text(f"student_id,course_id\n{lines}")


def write_download(path, day):
    line = "\"{}/03/24, 10:00:07\",Course viewed,The user with id '{}' viewed the course.\n"
    path.write_text("Time,Event name,Description\n" + "".join(line.format(day, n) for n in (3, 4)))


def test_a_moodle_export_and_its_extracts_are_read_again_into_the_same_history(
    tmp_path, edit_a_reader
):
    simulate(tmp_path, TINY, AS_OF)
    with ingested(tmp_path) as ctx:
        before, read = history(ctx), counts(ctx, "rows.")
    with ingested(tmp_path) as ctx:
        assert counts(ctx, "rows.") == {}
    edit_a_reader()
    with ingested(tmp_path, today=LATER) as ctx:
        for table in ("events", "records"):
            assert counts(ctx)[f"rows.{table}.read"] == read[f"rows.{table}.read"]
        assert history(ctx) == before


@pytest.mark.parametrize(
    ("check", "students"),
    [("students_vanished", range(100, 110)), ("bad_rows", [*range(100, 130), *["a b"] * 5])],
)
def test_an_accepted_check_does_not_trip_again(tmp_path, edit_a_reader, check, students):
    write_extract(tmp_path / "2024-03-10.csv", range(100, 130))
    write_extract(tmp_path / "2024-03-20.csv", students)
    with pytest.raises(DataError, match=check), ingested(tmp_path, JADE):
        pass
    with opened(tmp_path) as ctx:
        ctx.db.insert(
            "acceptances", pl.DataFrame({"as_of": TODAY, "check_name": check, "run_id": ""})
        )
    with ingested(tmp_path) as ctx:
        before = history(ctx)
    edit_a_reader()
    with ingested(tmp_path, today=LATER) as ctx:
        assert counts(ctx)["rows.records.read"] > 0
        assert history(ctx) == before


def test_an_undated_file_that_is_read_again_still_moves_on_with_its_other_half(
    tmp_path, edit_a_reader
):
    write_extract(tmp_path / "campus.csv", range(100, 120))
    write_extract(tmp_path / "distance.csv", range(200, 220))
    with ingested(tmp_path, JADE):
        write_extract(tmp_path / "campus.csv", range(100, 121))
    edit_a_reader()
    with ingested(tmp_path, today=LATER) as ctx:
        assert rows(ctx, "SELECT state, count(*) FROM history.records GROUP BY 1") == [
            ("enrolled", 41)
        ]


def test_a_mended_parser_replaces_what_it_misread(tmp_path, edit_a_reader, monkeypatch):
    write_download(tmp_path / "a.csv", 13)
    right = logs_source.read_times
    with monkeypatch.context() as faulty:
        faulty.setattr(
            logs_source,
            "read_times",
            lambda *a, **k: (right(*a, **k)[0].dt.offset_by("12h"), False),
        )
        with ingested(tmp_path, LOGS):
            edit_a_reader()
    with ingested(tmp_path) as ctx:
        assert rows(ctx, "SELECT occurred_at % 86400 // 3600 FROM history.events") == [(10,), (10,)]


@pytest.mark.parametrize(
    "lose", [lambda path: path.unlink(), lambda path: write_download(path, 15)]
)
def test_rows_whose_download_has_gone_are_kept(tmp_path, edit_a_reader, lose):
    write_download(tmp_path / "a.csv", 13)
    write_download(tmp_path / "b.csv", 14)
    with ingested(tmp_path, LOGS):
        lose(tmp_path / "a.csv")
    with ingested(tmp_path) as ctx:
        before = history(ctx)
    edit_a_reader()
    with ingested(tmp_path) as ctx:
        assert counts(ctx)["rows.events.read"] > 0
        assert history(ctx) == before
