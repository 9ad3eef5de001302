"""The ways in which a site's tables are exported."""

import gzip
from datetime import date

import duckdb
import polars as pl
import pytest

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.ingest.staging import TABLES
from stillhere.tasks.sources.moodle import export
from support.moodle import COURSE, EXPORT, LOG, TEACHER, Site, at
from support.project import counts, ingested, rows, staged

LOG_FILE = f"mdl_{LOG}.csv"


def busy_site():
    site = Site()
    site.add("quiz", course=COURSE, timeclose=at("03-22"), grade=10, timemodified=at("02-13"))
    site.add("quiz_grades", quiz=1, userid=12, grade=7.5, timemodified=at("03-04"))
    site.log(11, "03-04", origin="ws")
    site.log(11, "03-04", realuserid=TEACHER)
    site.log(11, "03-04", courseid=None)
    site.unenrol(12, "03-05")
    return site


def staged_rows(folder):
    """Each row that the reader stages, once, and without the place that it was read at."""
    with staged(folder, EXPORT) as ctx:
        return {
            table: rows(
                ctx, f"SELECT DISTINCT * EXCLUDE (file, row) FROM staged.{table} ORDER BY ALL"
            )
            for table in TABLES
        }


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    found = staged_rows(busy_site().write(tmp_path_factory.mktemp("clean") / "export").parent)
    assert found["events"] and found["lms_enrolments"] and found["marks"]
    return found


def as_a_spreadsheet(table, path):
    text = (
        table.select(reversed(table.columns))
        .rename(str.upper)
        .write_csv(separator=";", decimal_comma=True)
    )
    lines = ["Exported on Monday", "", *text.splitlines(), ""]
    path.with_name(path.name.upper()).write_text("\r\n".join(lines), encoding="utf-16")


def as_mysqls_client(table, path):
    escaped = table.with_columns(pl.col(pl.String).str.replace_all("\\", "\\\\", literal=True))
    text = escaped.write_csv(separator="\t", null_value="NULL")
    path.with_name(path.stem.replace("mdl_", "m_") + ".tsv.gz").write_bytes(
        gzip.compress(text.encode())
    )


def as_pandas_parquet(table, path):
    table.to_pandas().to_parquet(path.with_suffix(".parquet"))


def in_parts(table, path):
    path.with_suffix("").mkdir()
    table.head(2).write_parquet(path.with_suffix("") / "a.parquet")
    table.slice(2).to_pandas().to_csv(path.with_suffix("") / "b.csv", index=False)
    (path.with_suffix("") / "c.csv").touch()


def as_parquet_by_day(table, path):
    """One part also has the row numbers of the DuckDB query that made it."""
    path.with_suffix("").mkdir()
    for number, part in enumerate(table.iter_slices(2)):
        numbered = part.with_columns(file_row_number=0) if number == 2 else part
        numbered.write_parquet(path.with_suffix("") / f"{number}.parquet")


def as_dbeaver_on_two_nights(table, path):
    """The first night has the start of the log, and other tables that are since out of date."""
    first, second = (table.head(3), table.slice(2)) if LOG in path.name else (table.head(1), table)
    first.write_csv(path.with_stem(f"{path.stem}_202403040200"))
    second.write_csv(path.with_stem(f"{path.stem}_202403050200"))


def as_phpmyadmins_second_download(table, path):
    table.write_csv(
        path.with_stem(f"moodle.{path.stem} (1)"), null_value="NULL", quote_style="always"
    )


@pytest.mark.thorough
@pytest.mark.parametrize(
    "save",
    [
        as_a_spreadsheet,
        as_mysqls_client,
        as_pandas_parquet,
        in_parts,
        as_parquet_by_day,
        as_dbeaver_on_two_nights,
        as_phpmyadmins_second_download,
    ],
)
def test_any_way_of_saving_gives_the_same_rows(clean, tmp_path, save):
    for path in list(busy_site().write(tmp_path / "export").iterdir()):
        table = pl.read_csv(path)
        path.unlink()
        save(table, path)
    assert staged_rows(tmp_path) == clean


@pytest.mark.thorough
def test_large_files_are_streamed_to_the_same_rows(clean, tmp_path, monkeypatch):
    monkeypatch.setattr(export, "LARGE_BYTES", 0)
    busy_site().write(tmp_path / "export")
    assert staged_rows(tmp_path) == clean


def test_a_ragged_row_of_a_large_file_is_marked(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "LARGE_BYTES", 0)
    with (Site(students=range(11, 70)).write(tmp_path / "export") / LOG_FILE).open("a") as log:
        log.write("121,CANARY")
    with staged(tmp_path, EXPORT) as ctx:
        bad = rows(ctx, "SELECT file, row FROM staged.events WHERE problem IS NOT NULL")
    assert bad == [(LOG_FILE, 121)]


def test_log_files_that_are_read_together_are_each_judged_alone(site, tmp_path):
    folder = site.write(tmp_path / "export") / f"mdl_{LOG}"
    folder.with_suffix(".csv").unlink()
    folder.mkdir()
    log = pl.DataFrame(
        {"id": [1, 2], "userid": 11, "courseid": 2, "timecreated": [1_710_000_000, None]}
    )
    log.write_parquet(folder / "a.parquet")
    log.with_columns(id=pl.lit(None, pl.Int64)).reverse().write_parquet(folder / "b.parquet")
    with staged(tmp_path, EXPORT) as ctx:
        query = "SELECT parse_filename(file), row, event_id > 2, problem IS NULL FROM staged.events"
        assert sorted(rows(ctx, query)) == [
            ("a.parquet", 1, False, True),
            ("a.parquet", 2, False, False),
            ("b.parquet", 1, True, False),
            ("b.parquet", 2, True, True),
        ]
    whole = (folder / "b.parquet").read_bytes()
    footer = len(whole) - 8 - int.from_bytes(whole[-8:-4], "little")
    (folder / "b.parquet").write_bytes(whole[:4].ljust(footer, b"\xff") + whole[footer:])
    with pytest.raises(DataError, match=r"b\.parquet is damaged"), staged(tmp_path, EXPORT):
        pass


@pytest.mark.thorough
def test_a_few_broken_rows_do_not_stop_the_run(tmp_path):
    site = Site(students=range(11, 70))
    for user in (11, 12):
        site.find("user_enrolments", userid=user)["status"] = "active"
    with (site.write(tmp_path / "export") / LOG_FILE).open("a") as log:
        log.write("121,CANARY")
    with ingested(tmp_path, EXPORT) as ctx:
        assert rows(
            ctx, "SELECT * EXCLUDE (run_id, source, table_name) FROM quarantine ORDER BY ALL"
        ) == [
            (LOG_FILE, 121, "the row does not have the header's number of cells"),
            ("mdl_user_enrolments.csv", 3, "status is not a number"),
            ("mdl_user_enrolments.csv", 4, "status is not a number"),
        ]


@pytest.mark.thorough
def test_only_what_is_new_is_read(site, tmp_path):
    def read():
        site.write(tmp_path / "export")
        with ingested(tmp_path, EXPORT) as ctx:
            found = counts(ctx, "rows.")
            total = rows(ctx, "SELECT count(*) FROM history.events")
        assert total == [(len(site.tables[LOG]),)]
        return {
            name.split(".")[1]: count for name, count in found.items() if name.endswith(".read")
        }

    assert read()["events"] == 6
    (tmp_path / "export" / LOG_FILE).touch()
    assert read() == {}
    site.log(11, "03-04")
    grown = read()
    assert grown["events"] == 1
    assert "lms_users" not in grown
    site.tables[LOG][0]["ip"] = "203.0.113.8"
    site.log(11, "03-05")
    assert read()["events"] == 8


@pytest.mark.parametrize(
    "old",
    [
        b"id,timecreated\n1,17",
        b"userid,timecreated\n1,17\n",
        b"A title\nid,timecreated\n1,17\n",
        "id,timecreated\n1,17\n".encode("utf-16-be"),
    ],
)
def test_a_grown_file_is_read_whole_where_its_new_rows_cannot_stand_alone(tmp_path, old):
    path = tmp_path / "log.csv"
    path.write_bytes(old + b"00\n2,18\n")
    assert export.new_rows(path, len(old), tmp_path) is None


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: (folder / LOG_FILE).unlink(), f"has no {LOG_FILE}"),
        (lambda folder: (folder / "mdl_user.csv").unlink(), "has no mdl_user.csv"),
        (
            lambda folder: (folder / LOG_FILE).write_text("id,userid\n1,CANARY"),
            "no column named courseid, timecreated",
        ),
        (lambda folder: (folder / "mdl_user.csv").write_text("name\nCANARY"), "mdl_user.csv.* id"),
        (
            lambda folder: (folder / "mdl_user.parquet").touch(),
            "both mdl_user.csv and mdl_user.parquet",
        ),
        (lambda folder: (folder / f"old_{LOG}.csv").touch(), "choose one with the source's prefix"),
        (
            lambda folder: (folder / "mdl_quiz.csv.gz").write_text("CANARY"),
            "mdl_quiz.csv.gz is damaged",
        ),
    ],
)
def test_a_faulty_export_gets_one_sentence(site, tmp_path, spoil, message):
    spoil(site.write(tmp_path / "export"))
    with pytest.raises(DataError, match=message) as raised, ingested(tmp_path, EXPORT):
        pass
    assert "CANARY" not in str(raised.value)


@pytest.mark.world
def test_a_real_site_adds_up_and_leaves_nothing_personal(shared, tmp_path):
    folder = shared / "data" / "moodle-site"
    (tmp_path / "export").symlink_to(folder)
    calendar = "".join(
        f"[courses.{code}]\nstart = 2025-07-28\nend = 2025-10-31\n"
        for code in ("DTO-HT24", "AIS-HT25")
    )
    expected = duckdb.sql(
        f"""
        SELECT shortname, log.userid::VARCHAR, count(*)
        FROM '{folder}/{LOG_FILE}' AS log
        JOIN '{folder}/mdl_course.csv' AS course ON course.id = courseid
        JOIN '{folder}/mdl_context.csv' AS c ON c.contextlevel = 50 AND instanceid = courseid
        JOIN '{folder}/mdl_role_assignments.csv' AS r
            ON r.contextid = c.id AND r.userid = log.userid
        WHERE roleid = 5 AND origin = 'web'
            AND NOT regexp_matches(eventname, 'user_graded|grade_item_updated')
        GROUP BY ALL ORDER BY ALL
        """
    ).fetchall()
    with ingested(tmp_path, EXPORT + calendar, today=date(2026, 12, 1)) as ctx:
        clicks = "SELECT course_id, student_id, clicks FROM daily_activity ORDER BY ALL"
        assert rows(ctx, clicks) == expected != []
        assert sum(counts(ctx, "events.").values()) == 2505
        tables = rows(ctx, "SELECT database_name, schema_name, table_name FROM duckdb_tables()")
        everything = str([ctx.findings, *(rows(ctx, f"FROM {'.'.join(name)}") for name in tables)])
    assert "CANARY" not in everything
    assert "203.0.113.7" not in everything
