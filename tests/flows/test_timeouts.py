"""A command ends, with one sentence, whichever of its other processes is killed or stopped."""

import signal
import sqlite3
import subprocess
from contextlib import closing, suppress

import psutil
import pytest
from joblib import cpu_count

from stillhere.flows.cluster import mapper
from stillhere.flows.config import load_settings
from stillhere.flows.prefect_server.connection import connected
from stillhere.tasks.base import timeouts
from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.warehouse.lock import writer_lock
from support.faults import python
from support.servers import free_port
from support.waiting import is_alive, wait_for

LOSING_ITS_SERVER = """
import signal, sys, psutil
from functools import partial
from pathlib import Path
from stillhere.flows.orchestration import as_task, flow
from stillhere.tasks.base import timeouts
from stillhere.tasks.base.errors import StillhereError
config, fault, outcome = sys.argv[1:]
def night(config):
    [server] = psutil.Process().children()
    server.send_signal(signal.Signals[fault])
    timeouts.ANSWER_SECONDS = 0.5
    as_task("publish", partial(print, "Published."))
    if outcome == "fails":
        raise StillhereError("Its own fault.")
    return "Done."
try:
    print(flow("trial")(night)(Path(config)))
except StillhereError as error:
    print(error)
"""
SERVE = """
from stillhere.flows import cli, serve
from stillhere.tasks.base import timeouts
serve._LOOK_SECONDS, timeouts.ANSWER_SECONDS = 0.1, 5
cli.main()
"""
LOSING_A_WORKER = """
import os, signal
from stillhere.tasks.base import timeouts
from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.context import map_in_processes
for fault, timeouts.WORK_SECONDS in [(signal.SIGKILL, 600), (signal.SIGSTOP, 2)]:
    try:
        map_in_processes(signal.raise_signal, [fault])
    except StillhereError as error:
        print(error)
timeouts.WORK_SECONDS = 600
[idle] = map_in_processes(lambda _: os.getpid(), [1])
os.kill(idle, signal.SIGSTOP)
"""


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "stillhere.toml"
    path.write_text('[sources.ou]\nkind = "oulad"\npath = "."\n')
    return path


@pytest.fixture
def migrated(config, prefect_dir):
    """The project has a database of Prefect's already, which takes seconds to make."""
    with (
        connected(load_settings(config)),
        closing(sqlite3.connect(prefect_dir / "prefect.db")) as db,
    ):
        config.with_name("prefect").mkdir()
        db.execute("VACUUM INTO ?", [str(config.with_name("prefect") / "prefect.db")])


def finished(command):
    return subprocess.run(command, capture_output=True, text=True, timeout=240)


@pytest.mark.world
@pytest.mark.parametrize(
    ("fault", "outcome", "told"),
    [("SIGSTOP", "succeeds", "Done."), ("SIGKILL", "fails", "Its own fault.")],
)
def test_a_flow_that_loses_prefects_server_keeps_its_outcome(
    config, migrated, fault, outcome, told
):
    done = finished(python(LOSING_ITS_SERVER, config, fault, outcome))
    assert (done.returncode, done.stdout.splitlines()) == (0, ["Published.", told]), done.stderr
    [sentence] = done.stderr.splitlines()
    assert sentence.startswith("Prefect's server stopped answering")


@pytest.mark.world
def test_serve_lets_the_run_under_way_finish_and_then_ends_if_its_server_hangs(config, migrated):
    config.write_text(f"{config.read_text()}[schedule]\nport = {free_port()}\n")
    secret = config.with_name("prefect") / "secret"
    secret.write_bytes(b"stillhere:\xff\0")
    command = python(SERVE, "serve", "--config", config)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with psutil.Popen(command, **pipes) as serving:
        try:
            assert serving.stdout.readline().startswith("Serving")
            [server] = serving.children()
            with writer_lock(load_settings(config)):
                server.suspend()
                wait_for(lambda: not is_alive(server), seconds=60)
                with pytest.raises(psutil.TimeoutExpired):
                    serving.wait(1)
            out, err = serving.communicate(timeout=60)
        finally:
            with suppress(psutil.NoSuchProcess):
                serving.kill()
    assert (serving.returncode, out) == (1, "")
    [sentence] = err.splitlines()
    assert "`stillhere serve` has ended" in sentence
    # The damaged secret was replaced as it started.
    assert len(secret.read_text()) > 40 and secret.stat().st_mode & 0o077 == 0


@pytest.mark.world
@pytest.mark.skipif(cpu_count() == 1, reason="one core needs no workers")
def test_a_lost_worker_gives_a_sentence_and_a_stopped_one_does_not_hold_up_the_exit():
    done = finished(python(LOSING_A_WORKER))
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("A process that fits models has ended or stopped answering") == 2


@pytest.mark.world
def test_a_dask_worker_that_hangs_gives_a_sentence(config, monkeypatch):
    config.write_text(f'{config.read_text()}[dask]\ncluster = "local"\n')
    monkeypatch.setattr(timeouts, "WORK_SECONDS", 2)
    with (
        pytest.raises(StillhereError, match="cluster local does not answer"),
        mapper(load_settings(config)) as spread,
    ):
        spread(signal.raise_signal, [signal.SIGSTOP])
