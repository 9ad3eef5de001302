import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from datetime import timedelta

import pytest

from stillhere.flows import steps
from stillhere.tasks.base.errors import DataError
from support.command import differing, query, results, stillhere
from support.oulad import AS_OF

pytestmark = pytest.mark.slow

# They span the end of a teaching week, and the start of a calendar week.
DATES = [AS_OF + timedelta(days) for days in (-4, -2, 0, 2)]
SPAN = ["--from", DATES[0], "--to", DATES[-1], "--every", 2]
RUN_IDS = "SELECT DISTINCT as_of, course_id, run_id FROM student_scores ORDER BY ALL"


@pytest.fixture(scope="module")
def backfilled(small_project, tmp_path_factory):
    folder = shutil.copytree(small_project, tmp_path_factory.mktemp("backfill") / "project")
    stillhere(folder, "backfill", *SPAN)
    return folder


@pytest.fixture
def fresh(small_project, tmp_path):
    return shutil.copytree(small_project, tmp_path / "project")


def test_it_equals_single_runs_made_in_any_order(backfilled, fresh):
    for place in (2, 0, 3, 1):
        stillhere(fresh, "run", "--as-of", DATES[place])
    assert query(fresh, "SELECT count(DISTINCT as_of) FROM student_scores").item() == len(DATES)
    assert differing(results(fresh), results(backfilled)) == []


def test_it_resumes_where_it_stopped(backfilled, fresh, monkeypatch):
    scored, score = [], steps.score

    def stop_once(run, as_of, only, after):
        scored.append(as_of)
        if len(scored) == 3:
            raise DataError("Stopped.")
        return score(run, as_of, only, after)

    monkeypatch.setattr(steps, "score", stop_once)
    stillhere(fresh, "backfill", *SPAN, status=1)
    stillhere(fresh, "backfill", *SPAN)
    assert scored == DATES[:3] + DATES[2:]
    assert differing(results(fresh), results(backfilled)) == []


def test_only_force_redoes_a_date_and_only_for_the_named_course(backfilled, tmp_path):
    folder = shutil.copytree(backfilled, tmp_path / "project", symlinks=True)
    before = set(query(folder, RUN_IDS).rows())
    assert "already up to date" in stillhere(folder, "backfill", *SPAN).out
    stillhere(
        folder, "backfill", "--from", AS_OF, "--to", AS_OF, "--force", "--course", "BBB-2014J"
    )
    assert [row[:2] for row in set(query(folder, RUN_IDS).rows()) - before] == [
        (AS_OF, "BBB-2014J")
    ]
    assert differing(results(folder), results(backfilled)) == []
    done = stillhere(folder, "backfill", *SPAN, "--course", "BB-2014J", status=2)
    assert "did you mean BBB-2014J" in done.err


def test_dask_workers_in_other_processes_give_the_same_rows(backfilled, fresh, tmp_path):
    from distributed import Client

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    with (fresh / "stillhere.toml").open("a") as file:
        file.write(f'[dask]\ncluster = "{address}"\n')
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", address, "--nthreads", "1", "--no-nanny"]
    with ExitStack() as running:
        for arguments in (["scheduler", "--port", str(port)], worker, worker):
            command = [sys.executable, "-m", "dask", *arguments, *common]
            process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)
            running.enter_context(process)
            running.callback(process.kill)
        client = running.enter_context(Client(address, timeout=120, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        stillhere(fresh, "backfill", *SPAN)
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(done.values()) > 0
    assert differing(results(fresh), results(backfilled)) == []
