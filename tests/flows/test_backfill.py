"""test_leaks.py shows that a plain backfill gives the rows of single runs."""

import pickle
import shutil
import subprocess
import sys
from collections import defaultdict
from contextlib import ExitStack, nullcontext
from datetime import timedelta

import pytest

from stillhere.flows import session
from stillhere.tasks.base.errors import DataError
from stillhere.tasks.features import snapshots
from stillhere.tasks.scoring.returns import last_days
from stillhere.tasks.simulation.university import LAST_DAY
from support.command import differing, query, results, stillhere
from support.nights import TONIGHT, run_backfill, run_night, without_report
from support.project import copied, opened
from support.servers import free_port
from support.university import EVERY, FRIDAY, MONDAY, UNIVERSITY, add_settings

SPAN = ["--from", FRIDAY, "--to", TONIGHT, "--every", EVERY]
RUN_IDS = "SELECT DISTINCT as_of, course_id, run_id FROM student_scores ORDER BY ALL"


@pytest.fixture
def fresh(day_old, tmp_path):
    shutil.copytree(day_old / "exports", tmp_path / "exports")
    shutil.copy(day_old / "stillhere.toml", tmp_path)
    return tmp_path


@pytest.mark.thorough
def test_neither_the_order_of_dates_nor_a_stop_changes_a_row_and_it_resumes(
    undisturbed, fresh, monkeypatch
):
    monkeypatch.setattr(snapshots, "_MOST_DATES", 1)
    dates = iter([FRIDAY, MONDAY])

    def stopping_on_monday(step, work, after):
        if step == "scores" and next(dates) == MONDAY:
            raise DataError("Stopped.")
        return work()

    run_night(fresh, TONIGHT, without_report)
    with pytest.raises(DataError, match="Stopped"):
        run_backfill(fresh, FRIDAY, TONIGHT, EVERY, stopping_on_monday)
    resumed = run_backfill(fresh, FRIDAY, TONIGHT, EVERY)
    assert set(query(fresh, RUN_IDS).filter(run_id=resumed.run_id)["as_of"]) == {MONDAY}
    assert differing(results(fresh), results(undisturbed)) == []


@pytest.mark.thorough
def test_only_force_redoes_a_date_and_only_for_the_named_course(undisturbed, after_the_run):
    folder, course = after_the_run, "COSC121-24S1"
    before = set(query(folder, RUN_IDS).rows())
    assert "already up to date" in stillhere(folder, "backfill", *SPAN).out
    stillhere(folder, "backfill", "--from", TONIGHT, "--to", TONIGHT, "--force", "--course", course)
    assert [row[:2] for row in set(query(folder, RUN_IDS).rows()) - before] == [(TONIGHT, course)]
    assert differing(results(folder), results(undisturbed)) == []
    done = stillhere(folder, "backfill", *SPAN, "--course", course[1:], status=2)
    assert f"did you mean {course}" in done.err


@pytest.mark.thorough
def test_a_dry_run_says_what_a_backfill_would_do_and_why_and_changes_nothing(after_the_run):
    folder, span = after_the_run, ["--from", FRIDAY, "--to", FRIDAY + timedelta(1), "--dry-run"]

    def files():
        kept = (path for name in ("warehouse", "runs") for path in (folder / name).rglob("*"))
        return {path: path.read_bytes() for path in kept if path.is_file()}

    def lines(*more):
        return [
            " ".join(line.split()) for line in stillhere(folder, "backfill", *more).out.splitlines()
        ]

    before, courses = files(), query(folder, RUN_IDS).filter(as_of=FRIDAY).height
    on_friday, saturday = f"1 {FRIDAY} {FRIDAY} {courses}", FRIDAY + timedelta(1)
    assert [line for line in lines(*span) if line.startswith(("skip", "score"))] == [
        f"skip {on_friday} It is up to date.",
        f"score 1 {saturday} {saturday} {courses} It has no scores yet.",
    ]
    assert f"score {on_friday} --force was given." in lines(*span, "--force")
    settings = folder / "stillhere.toml"
    settings.write_text(settings.read_text().replace("trees = 5", "trees = 6"))
    changed = "The way of scoring has changed. Settings changed since: risk.trees."
    assert f"score {on_friday} {changed}" in lines(*span)
    assert files() == before


@pytest.mark.thorough
def test_no_students_id_goes_to_the_workers(fresh, monkeypatch):
    sent = defaultdict(bytes)

    def spy(function, batches):
        batches = list(batches)
        name = getattr(function, "args", [function])[0]
        sent[repr(name)] += pickle.dumps(batches)
        return [function(batch) for batch in batches]

    monkeypatch.setattr(session, "mapper", lambda _: nullcontext(spy))
    run_backfill(fresh, FRIDAY, MONDAY, EVERY)
    ids = query(fresh, "SELECT DISTINCT student_id FROM enrolment_history")["student_id"]
    everything = b"".join(sent.values())
    assert len(sent) >= 6
    assert not [each for each in ids if each.encode() in everything]


@pytest.mark.world
def test_dask_workers_in_other_processes_give_the_same_rows(undisturbed, after_the_run):
    from distributed import Client

    folder, port = after_the_run, free_port()
    address = f"tcp://127.0.0.1:{port}"
    add_settings(folder, f'[dask]\ncluster = "{address}"')
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    # With two threads, batches end out of order.
    worker = ["worker", address, "--nthreads", "2", "--no-nanny"]
    with ExitStack() as running:
        for arguments in (["scheduler", "--port", str(port)], worker):
            command = [sys.executable, "-m", "dask", *arguments, *common]
            process = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
            running.enter_context(process)
            running.callback(process.kill)
        client = running.enter_context(Client(address, timeout=120, set_as_default=False))
        stillhere(folder, "backfill", "--from", TONIGHT, "--to", TONIGHT, "--force")
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(done.values()) > 0
    assert differing(results(folder), results(undisturbed)) == []


@pytest.mark.thorough
def test_returns_use_the_last_days_p_fail_whether_or_not_it_was_published(hindsight, tmp_path):
    folder, end = copied(hindsight, tmp_path / "project"), UNIVERSITY.terms[-1].day(LAST_DAY)
    with opened(folder) as ctx:
        unpublished = last_days.chances(ctx, end + timedelta(2), end).drop_nulls("p_fail")
    run_backfill(folder, end, end, 1)
    published = query(folder, "FROM student_scores WHERE as_of = ? AND p_fail NOT NULL", end)
    assert len(published) > 60
    assert set(unpublished.rows()) == set(published.select(unpublished.columns).rows())
