import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date, timedelta
from graphlib import TopologicalSorter

import polars as pl
import pytest

from stillhere.flows.config import load_settings
from stillhere.flows.nightly import nightly
from stillhere.flows.summary import headline
from stillhere.tasks.warehouse.lock import writer_lock
from support.command import STILLHERE, differing, query, results, stillhere
from support.nights import CHEAP_MODELS, run_night, without_report
from support.oulad import AS_OF, SETTINGS, known_by, load, save
from support.personal import assert_nothing_personal, run_and_keep_printed
from support.project import copied

SCORES = "SELECT * EXCLUDE run_id FROM student_scores WHERE as_of = ? ORDER BY ALL"
# Python tells an audit hook of every connection and name lookup, in child processes too.
WATCH_SOCKETS = """
import os, sys
def note(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        address = arguments[1][0] if event in ("socket.connect", "socket.sendto") else arguments[0]
        with open(os.environ["SOCKET_LOG"], "a") as log:
            print(address, file=log)
sys.addaudithook(note)
"""


def project_on(folder, tables, models="[risk]\ntrees = 5\n"):
    save(folder / "data", tables)
    (folder / "stillhere.toml").write_text(SETTINGS.format(path="data") + models)
    return folder


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def project(scored_project, tmp_path):
    return copied(scored_project, tmp_path / "project")


def test_a_second_run_gives_the_same_rows_and_reads_nothing(scored_project, project):
    assert headline(run_night(project, AS_OF)).startswith("Scored 217 enrolments in 2 courses")
    assert differing(results(project), results(scored_project)) == []
    first, second = query(project, "FROM runs ORDER BY run_id").to_dicts()
    assert (first["status"], second["students"]) == ("succeeded", 217)
    assert first["model_versions"] == second["model_versions"] != []
    assert json.loads(first["stage_seconds"]).keys() >= {"validate", "risk", "publish", "report"}
    assert json.loads(second["watermarks"])["ou"].startswith("2015-01-20")
    assert query(project, "FROM data_quality WHERE check_name LIKE 'rows.%'").is_empty()


@pytest.mark.world
def test_deleting_the_future_from_real_data_changes_no_row_and_no_name_is_kept(
    shared, tmp_path, prefect_dir
):
    tables = load(shared / "data" / "oulad")
    kept = pl.col("code_module").is_in(["AAA", "GGG"])
    tables = {n: t.filter(kept) if "code_module" in t else t for n, t in tables.items()}
    tables["studentAssessment"] = tables["studentAssessment"].join(
        tables["assessments"], on="id_assessment", how="semi"
    )
    tables["studentInfo"] = tables["studentInfo"].with_columns(name=pl.lit("CANARY Name"))
    whole = project_on(tmp_path / "whole", tables, CHEAP_MODELS)
    then = project_on(tmp_path / "then", known_by(tables, 48), CHEAP_MODELS)
    run_and_keep_printed(whole, AS_OF)
    run_night(then, AS_OF, without_report)
    scores = query(whole, SCORES, AS_OF)
    # Two students have carried over all their work, and so have no next deadline.
    assert scores["p_miss_next"].null_count() == scores["next_due_on"].null_count() == 2
    filled = scores.drop("last_active_date", "p_miss_next", "next_due_on")
    assert filled.null_count().sum_horizontal()[0] == 0
    assert differing(results(whole), results(then)) == []
    listed = "FROM outreach_list ORDER BY position"
    assert query(whole, listed).equals(query(then, listed))
    assert_nothing_personal(whole, prefect_dir, "data")


def test_a_night_on_real_data_lists_students_who_go_on_to_fail(shared, scored_oulad_project):
    folder = scored_oulad_project
    assert "Scored 6,166 enrolments" in (folder / "printed.txt").read_text()
    failed = pl.read_parquet(shared / "data" / "oulad" / "studentInfo.parquet").filter(
        pl.col("final_result").is_in(["Fail", "Withdrawn"]), code_presentation="2014J"
    )
    listed = query(folder, "FROM outreach_list")
    assert listed["student_id"].n_unique() == 300
    assert (AS_OF - listed["last_active_date"].min()).days < 21
    assert len(set(listed["student_id"].cast(int)) & set(failed["id_student"])) >= 0.7 * 300
    # Nobody is silent before they enrol.
    gone = """
        SELECT course_id, student_id FROM student_scores WHERE days_since_active >= 28
        EXCEPT SELECT course_id, student_id FROM enrolment_history WHERE enrolled_on > '2014-11-11'
    """
    checked = query(folder, "SELECT course_id, student_id FROM enrolment_checks").rows()
    # Twelve have never clicked, but have handed in work lately, or all that was due.
    unchecked = set(query(folder, gone).rows()) - set(checked)
    no_clicks = "SELECT course_id, student_id FROM student_scores WHERE frequency = 0"
    handed_in = pl.read_parquet(shared / "data" / "oulad" / "studentAssessment.parquet").filter(
        pl.col("date_submitted") <= 48, is_banked=0
    )
    assert len(unchecked) == 12 < len(checked)
    assert unchecked <= set(query(folder, no_clicks).rows())
    assert {int(student) for _, student in unchecked} <= set(handed_in["id_student"])


@pytest.mark.thorough
def test_a_failed_gate_says_why_and_leaves_all_as_it_was(small_data, project):
    tables = load(small_data)
    clicks = tables["studentVle"]
    bad = pl.when(pl.int_range(pl.len()) < 9000).then(-1).otherwise("sum_click").alias("sum_click")
    project_on(project, tables | {"studentVle": clicks.with_columns(bad)})
    before = files_of(project / "warehouse") | files_of(project / "published")
    done = stillhere(project, "run", "--as-of", AS_OF, status=1)
    assert "bad_rows" in done.err
    assert "9,000 bad rows" in done.err
    assert files_of(project / "warehouse") | files_of(project / "published") == before
    page = max((project / "runs").glob("*/data_docs/index.html")).read_text()
    assert "In 9,000 of" in page
    assert "http" not in page

    stillhere(project, "accept", "bad_rows", "--as-of", AS_OF)
    run_night(project, AS_OF, without_report)
    assert query(project, "SELECT command, status FROM runs ORDER BY run_id").rows()[1:] == [
        ("run", "failed"),
        ("accept", "succeeded"),
        ("run", "succeeded"),
    ]


@pytest.mark.thorough
def test_a_stopped_feed_holds_its_courses_and_the_date_is_redone(
    small_data, scored_project, tmp_path
):
    tables = load(small_data)
    stopped = tables | {"studentVle": known_by(tables, 45)["studentVle"]}
    project_on(tmp_path, stopped, CHEAP_MODELS)
    (tmp_path / "other.csv").write_text(
        "Time,Event name,Description\n"
        + "".join(
            f"\"{day}/11/14, 10:00\",Course viewed,The user with id '{user}' viewed the course.\n"
            for day in range(13, 20)
            for user in range(3, 6)
        )
    )
    with (tmp_path / "stillhere.toml").open("a") as file:
        file.write(
            '[sources.other]\nkind = "moodle-logs"\npath = "other.csv"\ncourse_id = "OTHER"\n'
        )
        file.write("[courses.OTHER]\nstart = 2014-11-10\nend = 2014-12-20\n")

    done = stillhere(tmp_path, "run", "--as-of", AS_OF, status=1)
    assert "nobody's own activity since 2014-11-15" in done.err
    assert query(tmp_path, SCORES, AS_OF)["course_id"].unique().to_list() == ["OTHER"]
    assert "2 running courses are held" in stillhere(tmp_path, "status", status=1).err

    save(tmp_path / "data", tables)
    run_night(tmp_path, AS_OF + timedelta(1), without_report)
    columns = ["course_id", "student_id", "frequency", "recency", "clicks", "p_alive"]
    redone = query(tmp_path, SCORES, AS_OF).filter(pl.col("course_id") != "OTHER")
    assert redone.select(columns).equals(query(scored_project, SCORES, AS_OF).select(columns))


@pytest.mark.thorough
def test_late_data_call_for_a_backfill(small_data, project):
    tables = load(small_data)
    late = tables["studentVle"].filter(code_presentation="2014J", date=40).head(1)
    project_on(project, tables | {"studentVle": pl.concat([tables["studentVle"], late])})
    run_night(project, AS_OF + timedelta(1), without_report)
    command = f"stillhere backfill --from {AS_OF} --to {AS_OF}"
    assert command in stillhere(project, "status", status=1).out
    stillhere(project, *command.split()[1:])
    assert "backfill --from" not in stillhere(project, "status", status=1).out


@pytest.mark.thorough
def test_a_scheduled_run_makes_up_missed_nights_and_a_plain_one_does_not(project):
    run_night(project, AS_OF + timedelta(2), without_report)
    nightly(project / "stillhere.toml", AS_OF + timedelta(5), scheduled=True)
    dates = query(project, "SELECT DISTINCT as_of FROM student_scores ORDER BY 1")["as_of"]
    assert [(day - AS_OF).days for day in dates] == [0, 2, 3, 4, 5]


@pytest.mark.thorough
def test_with_no_course_running_it_says_so_and_status_is_content(project):
    assert "Last night has no good run" in stillhere(project, "status", status=1).err
    assert "No course is running" in stillhere(project, "run").out
    status = json.loads(stillhere(project, "status", "--json").out)
    assert status["ok"]
    assert abs((date.today() - date.fromisoformat(status["newest_as_of"])).days - 1) <= 1


def test_a_second_writer_is_refused(after_the_run):
    with writer_lock(load_settings(after_the_run / "stillhere.toml")):
        assert "Another stillhere command" in stillhere(after_the_run, "run", status=1).err


@pytest.mark.world
def test_from_plain_cron_a_run_is_quiet_keeps_to_loopback_and_leaks_nothing(shared, tmp_path):
    folder, hooks = tmp_path / "project", tmp_path / "hooks"
    folder.mkdir()
    hooks.mkdir()
    (hooks / "sitecustomize.py").write_text(WATCH_SOCKETS)
    (folder / "stillhere.toml").write_text(
        'timezone = "UTC"\n[sources.site]\nkind = "moodle-tables"\n'
        f'path = "{shared}/data/moodle-site"\n'
        "[courses.DTO-HT24]\nstart = 2025-08-01\nend = 2025-10-31\n"
    )
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(hooks), *sys.path]),
        "SOCKET_LOG": str(tmp_path / "sockets"),
    }
    command = [STILLHERE, "run", "--as-of", "2025-08-04"]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "\x1b" not in done.stdout
    assert query(folder, "SELECT sum(clicks) FROM student_scores").item() > 0
    assert set((tmp_path / "sockets").read_text().split()) == {"127.0.0.1"}
    written = files_of(folder)
    assert (folder / "prefect").stat().st_mode & 0o007 == 0
    with closing(sqlite3.connect(folder / "prefect" / "prefect.db")) as history:
        steps = history.execute("SELECT name, state_name FROM task_run ORDER BY start_time")
        name, state = steps.fetchall()[-1]
    assert (name.rpartition("-")[0], state) == ("report", "Completed")
    assert [p for p, data in written.items() if b"CANARY" in data or b"203.0.113.7" in data] == []
    assert [p for p in written if p.stat().st_mode & 0o007 and p.suffix != ".toml"] == []


def test_prefect_shows_how_each_step_leads_from_the_sources_to_the_report(undisturbed):
    with closing(sqlite3.connect(undisturbed.with_name("prefect") / "prefect.db")) as history:
        history.row_factory = sqlite3.Row
        last = "SELECT id FROM flow_run ORDER BY created DESC"
        runs = history.execute(f"SELECT * FROM task_run WHERE flow_run_id = ({last})").fetchall()
    names = {run["id"]: run["name"].rpartition("-")[0] for run in runs}
    inputs = {names[run["id"]]: json.loads(run["task_inputs"]).values() for run in runs}
    graph = {step: {names[one["id"]] for each in inputs[step] for one in each} for step in inputs}
    before = {}
    for step in TopologicalSorter(graph).static_order():
        before[step] = graph[step].union(*(before[earlier] for earlier in graph[step]))

    record = json.loads(max(undisturbed.glob("runs/*/run.json")).read_text())
    steps = record["stage_seconds"].keys()
    reads = {step for step in steps if step.startswith("read ")}
    assert graph.keys() == steps
    assert [step for step in steps - reads if not reads <= before[step]] == []
    # The funnel only reports.
    assert steps - before["report"] == {"funnel", "report"}
    assert not {"risk", "withdrawal"} & (before["risk"] | before["withdrawal"])

    recorded = str([tuple(run) for run in runs])
    students = query(undisturbed, "FROM student_scores")["student_id"]
    assert not any(f'"{student}"' in recorded or f"'{student}'" in recorded for student in students)


def test_a_curve_says_how_far_the_registrar_had_reported(undisturbed):
    files = (undisturbed / "exports/jade").glob("jade_*")
    extracts = [date.fromisoformat(file.stem.removeprefix("jade_")) for file in files]
    fits = query(
        undisturbed, "SELECT as_of, reported_to FROM withdrawal_summary WHERE NOT finished"
    )
    assert any(reported < fitted for fitted, reported in fits.rows())
    for fitted, reported in fits.rows():
        assert reported == max(day for day in extracts if day <= fitted)
