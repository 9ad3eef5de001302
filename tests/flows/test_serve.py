import json
import os
import re
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx
import psutil
import pytest

from stillhere.flows.config import load_settings
from stillhere.flows.prefect_server.connection import connected
from stillhere.tasks.operations.runs import records
from support.command import STILLHERE, query, stillhere
from support.project import copied
from support.waiting import is_alive, wait_for


@pytest.fixture
def project(scored_project, tmp_path):
    return copied(scored_project, tmp_path / "project")


def schedule(folder, text):
    with (folder / "stillhere.toml").open("a") as file:
        file.write(f"[schedule]\n{text}\n")


@pytest.mark.world
def test_the_schedule_fires_is_logged_and_leaves_nothing_when_killed(project):
    stillhere(project, "run")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    schedule(project, f'cron = "* * * * *"\nport = {port}')

    settings = load_settings(project / "stillhere.toml")
    api, secret = f"http://127.0.0.1:{port}/api", project / "prefect" / "secret"

    def listed(what, **filters):
        login = tuple(secret.read_text().strip().split(":"))
        return httpx.post(f"{api}/{what}/filter", json=filters, auth=login, timeout=60).json()

    completed = {"state": {"type": {"any_": ["COMPLETED"]}}}
    environment = os.environ | {"PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "2"}
    log = project / "serve.log"
    with (
        log.open("w") as out,
        psutil.Popen([STILLHERE, "serve"], cwd=project, env=environment, stdout=out) as serving,
    ):
        try:
            wait_for(lambda: "stillhere-nightly Completed: No course is running" in log.read_text())
            run = listed("flow_runs", flow_runs=completed)[0]
            wait_for(lambda: "publish" in {task["name"][:7] for task in listed("task_runs")})
            deployments = {found["entrypoint"]: found for found in listed("deployments")}
            artifacts = listed("artifacts")
            assert httpx.post(f"{api}/flow_runs/filter", timeout=60).status_code == 401

            name = re.search(r"Serving (\S+) at", log.read_text())[1]
            guide = (Path(__file__).parents[2] / "docs/guides/backfill.md").read_text()
            line = re.search("DO_NOT_TRACK.*?every=7", guide, re.S)[0]
            line = line.replace("NAME", name).replace("http://127.0.0.1:4200/api", api)
            line = line.replace("2024-04-14", "2014-10-01").replace("2024-04-28", "2015-01-20")
            shell = os.environ | {
                "PATH": f"{Path(STILLHERE).parent}:{os.environ['PATH']}",
                "PREFECT_HOME": str(project / "prefect-client"),
            }
            subprocess.run(line, shell=True, cwd=project, env=shell, check=True)
            wait_for(lambda: "backfill" in {run.command for run in records.read(settings)})
            children = serving.children(recursive=True)
        finally:
            serving.kill()

    assert children
    wait_for(lambda: not any(map(is_alive, children)), seconds=10)
    assert secret.stat().st_mode & 0o077 == 0
    assert secret.read_text().strip() not in log.read_text()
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


@pytest.mark.thorough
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
        with connected(load_settings(project / "stillhere.toml")):
            block.save("team")
        schedule(project, 'notify_block = "custom-webhook/team"')
        with (project / "stillhere.toml").open("a") as file:
            file.write('[sources.lost]\nkind = "oulad"\npath = "nowhere"\n')
        stillhere(project, "run", status=1)
    assert "There is nothing at" in told[0]["text"]
