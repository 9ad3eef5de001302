"""`stillhere web` and an independent OpenID Connect provider, both on loopback."""

import socket
import subprocess
import sys
import threading
import uuid
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
import uvicorn

from stillhere.flows.web import server
from support.servers import free_port
from support.waiting import wait_for

PROVIDER = Path(sys.prefix, "oidc/bin/oidc-provider-mock")
SECRET = "STILLHERE_CLIENT_SECRET"


@contextmanager
def provider():
    """Its address. It signs anyone in under the address that they type."""
    if not PROVIDER.exists():
        pytest.skip("needs oidc-provider-mock, which `make test-tools` installs")
    port = free_port()
    options = ["--port", str(port), "--require-nonce", "true", "--require-registration", "true"]
    quiet = dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL)
    with subprocess.Popen([PROVIDER, *options], **quiet) as process:
        try:
            wait_for(lambda: _answers(port), 60)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def _answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def register(issuer, url):
    """The lines of [web] for a server at this address, and its secret."""
    answer = httpx.post(f"{issuer}/oauth2/clients", json={"redirect_uris": [f"{url}/signed-in"]})
    client = answer.json()
    port = url.rpartition(":")[2]
    lines = f'url = "{url}"\nport = {port}\nissuer = "{issuer}"\nstaff = "staff.csv"\n'
    return f'[web]\n{lines}client_id = "{client["client_id"]}"\n', client["client_secret"]


@contextmanager
def in_a_thread(settings, port=0):
    """The server's way of signing in, which has its address."""
    with server.listen("127.0.0.1", port) as listener:
        door = server.door_of(settings, f"http://127.0.0.1:{listener.getsockname()[1]}")
        running = uvicorn.Server(uvicorn.Config(server.application(door), log_level="error"))
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        try:
            yield door
        finally:
            running.should_exit = running.force_exit = True
            thread.join()


def client(url):
    """With no certificates, which take longer to load than a test takes."""
    return httpx.Client(base_url=url, follow_redirects=True, verify=False, timeout=60)


def sign_in(visitor, address):
    """Gives the answer at which the visitor ends up."""
    return visitor.post(visitor.get("/").url, data={"sub": address})


def post(visitor, folder, action, **body):
    token = visitor.get(f"/{folder}live").json()["token"]
    body = {"id": str(uuid.uuid4())} | body
    return visitor.post(f"/{folder}{action}", json=body, headers={"X-Stillhere-Token": token})
