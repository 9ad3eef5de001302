"""What Prefect is told, and who may talk to its server."""

import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial

import duckdb
import httpx
import psutil
import pytest
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import get_current_settings, temporary_settings

from stillhere.flows import orchestration
from stillhere.flows.config import load_settings
from stillhere.flows.orchestration import as_task, flow
from stillhere.flows.prefect_server.connection import connected
from stillhere.flows.session import storage_faults
from stillhere.tasks.base.errors import DataError, StillhereError, TransientError
from support.command import stillhere
from support.faults import python
from support.oulad import SETTINGS
from support.waiting import is_alive, wait_for

# In two parts, since a traceback quotes source lines.
NAME = " ".join(["Simulated", "Student"])
WAITING_RUN = """
import sys, time
from functools import partial
from pathlib import Path
from stillhere.flows.orchestration import as_task, flow
from stillhere.tasks.base import suites
from stillhere.tasks.context import map_in_processes
def wait():
    suites.prepare()
    map_in_processes(abs, [1, 2])
    print("running", flush=True)
    time.sleep(600)
flow("trial")(lambda config: as_task("wait", partial(wait)))(Path(sys.argv[1]))
"""


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "stillhere.toml"
    path.write_text(SETTINGS.format(path="data"))
    return path


def stored(folder, sql):
    with closing(sqlite3.connect(folder / "prefect.db", timeout=60)) as history, history:
        return history.execute(sql).fetchall()


def test_only_the_secret_opens_the_server_and_no_other_site_may_call_it(config):
    with connected(load_settings(config)):
        api = get_current_settings().api
    ask = partial(httpx.post, f"{api.url}/flow_runs/filter", timeout=60)
    login = tuple(api.auth_string.get_secret_value().split(":"))
    assert ask().status_code == ask(auth=("stillhere", "wrong")).status_code == 401
    answer = ask(auth=login, headers={"Origin": "https://example.org"})
    assert answer.status_code == 200
    assert "access-control-allow-origin" not in answer.headers


def test_a_server_that_the_site_names_is_used_with_the_sites_login(config):
    with connected(load_settings(config)):
        api = get_current_settings().api
    trial = flow("trial")(lambda config: "done")
    with temporary_settings({"api.url": api.url}):
        with pytest.raises(StillhereError, match=r"status 401\)\. Check PREFECT_API_URL"):
            trial(config)
        with temporary_settings({"api.auth_string": api.auth_string}):
            assert trial(config) == "done"


def test_no_library_error_is_stored(config, prefect_dir):
    def convert():
        duckdb.execute("SELECT CAST(? AS INTEGER)", [NAME])

    def explain():
        try:
            convert()
        except duckdb.Error as error:
            raise DataError("Our own sentence.") from error

    with pytest.raises(duckdb.ConversionException, match=NAME):
        flow("in a step")(lambda config: as_task("convert", partial(convert)))(config)
    with pytest.raises(duckdb.ConversionException, match=NAME):
        flow("between steps")(lambda config: convert())(config)
    with pytest.raises(DataError):
        flow("as a cause")(lambda config: as_task("explain", partial(explain)))(config)

    APILogWorker.drain_all()
    EventsWorker.drain_all()
    wait_for(
        lambda: stored(prefect_dir, "SELECT 1 FROM task_run_state WHERE message LIKE '%Our o%'")
    )
    with closing(sqlite3.connect(prefect_dir / "prefect.db")) as history:
        everything = "".join(history.iterdump())
    assert "An unexpected ConversionException was raised at flows/" in everything
    assert NAME not in everything


def test_a_storage_fault_gives_only_the_operating_systems_reason(config):
    with pytest.raises(StillhereError) as fault, storage_faults(load_settings(config)):
        raise duckdb.TransactionException(f"Failed to commit {NAME}: No space left on device")
    assert "(No space left on device)" in str(fault.value)
    assert NAME not in str(fault.value)


def test_a_traceback_in_a_log_has_no_library_text(config, monkeypatch, capsys):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr("stillhere.flows.config.read_settings", lambda *_: int(NAME))
    with pytest.raises(ValueError) as fault:
        stillhere(config.parent, "run")
    sys.excepthook(fault.type, fault.value, fault.tb)
    printed = capsys.readouterr().err
    assert "An unexpected ValueError was raised at flows/config.py" in printed
    assert NAME not in printed


@pytest.mark.parametrize(("fault", "attempts"), [(TransientError, 3), (DataError, 1)])
def test_only_a_transient_fault_is_retried(config, monkeypatch, fault, attempts):
    monkeypatch.setattr(orchestration, "RETRY_SECONDS", [0, 0])
    tried = []

    def step():
        tried.append(1)
        raise fault("No.")

    with pytest.raises(fault):
        flow("trial")(lambda config: as_task("step", partial(step)))(config)
    assert len(tried) == attempts


@pytest.mark.world
def test_a_start_deletes_old_runs_and_sigterm_leaves_no_process(config, prefect_dir):
    flow("trial")(lambda config: None)(config)
    flow("trial")(lambda config: None)(config)
    folder = config.with_name("prefect")
    folder.mkdir()
    with closing(sqlite3.connect(prefect_dir / "prefect.db")) as history:
        history.execute("VACUUM INTO ?", [str(folder / "prefect.db")])
    [(newest,)] = stored(folder, "SELECT id FROM flow_run ORDER BY created DESC LIMIT 1")
    stored(folder, f"UPDATE flow_run SET end_time = date('now', '-31 days') WHERE id <> '{newest}'")

    with psutil.Popen(python(WAITING_RUN, config), stdout=subprocess.PIPE) as run:
        try:
            assert run.stdout.readline() == b"running\n"
            children = run.children(recursive=True)
        finally:
            run.terminate()
    assert run.returncode == -signal.SIGTERM
    assert len(children) >= 2
    wait_for(lambda: not any(map(is_alive, children)), seconds=5)
    assert stored(folder, "SELECT state_name FROM flow_run ORDER BY created") == [
        ("Completed",),
        ("Crashed",),
    ]
