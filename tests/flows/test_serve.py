import json
import os
import shutil
import socket
import subprocess
import threading
import time
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest

from stillhere.flows import orchestration
from stillhere.tasks.base.errors import DataError, TransientError
from support.command import STILLHERE, query, stillhere


@pytest.fixture
def project(scored_project, tmp_path):
    return shutil.copytree(scored_project, tmp_path / "project", symlinks=True)


def schedule(folder, text):
    with (folder / "stillhere.toml").open("a") as file:
        file.write(f"[schedule]\n{text}\n")


def wait_for(look, seconds=300):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if found := look():
                return found
        except httpx.TransportError:
            pass
        time.sleep(1)
    pytest.fail("It never happened.")


def test_the_schedule_fires_on_a_real_server(project):
    stillhere(project, "run")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    schedule(project, f'cron = "* * * * *"\nport = {port}')

    def listed(what, **filters):
        return httpx.post(f"http://127.0.0.1:{port}/api/{what}/filter", json=filters).json()

    completed = {"state": {"type": {"any_": ["COMPLETED"]}}}
    environment = os.environ | {"PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "2"}
    with subprocess.Popen([STILLHERE, "serve"], cwd=project, env=environment) as serving:
        try:
            run = wait_for(lambda: listed("flow_runs", flow_runs=completed))[0]
            wait_for(lambda: "publish" in {task["name"][:7] for task in listed("task_runs")})
            deployments = {found["entrypoint"]: found for found in listed("deployments")}
            artifacts = listed("artifacts")
        finally:
            serving.terminate()

    assert run["auto_scheduled"]
    night = deployments["stillhere.flows.nightly.nightly"]
    assert night["schedules"][0]["schedule"]["timezone"] == "Europe/London"
    typed = deployments["stillhere.flows.backfill.backfill"]["parameter_openapi_schema"]
    assert typed["properties"]["first"]["format"] == "date"
    assert "No course is running" in artifacts[0]["data"]
    assert query(project, "FROM runs WHERE status = 'succeeded'").height >= 3
    with pytest.raises(httpx.TransportError):
        listed("flow_runs")


def test_a_bad_cron_line_is_a_mistake_in_the_settings(project):
    schedule(project, 'cron = "at two"')
    assert "schedule.cron" in stillhere(project, "serve", status=2).err


def test_a_failure_is_told_through_a_block(project):
    from prefect.blocks.notifications import CustomWebhookNotificationBlock

    told = []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            told.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        block = CustomWebhookNotificationBlock(name="team", url=url, json_data={"text": "{{body}}"})
        block.save("team")
        schedule(project, 'notify_block = "custom-webhook/team"')
        with (project / "stillhere.toml").open("a") as file:
            file.write('[sources.lost]\nkind = "oulad"\npath = "nowhere"\n')
        stillhere(project, "run", status=1)
    assert "There is no folder" in told[0]["text"]


@pytest.mark.parametrize(("fault", "attempts"), [(TransientError, 3), (DataError, 1)])
def test_only_a_transient_fault_is_retried(monkeypatch, fault, attempts):
    monkeypatch.setattr(orchestration, "RETRY_SECONDS", [0, 0])
    tried = []

    def step():
        tried.append(1)
        raise fault("No.")

    with pytest.raises(fault):
        orchestration.flow(lambda: orchestration.as_task("step", partial(step)), name="trial")()
    assert len(tried) == attempts
