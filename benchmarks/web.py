"""Fifty advisers at once on `stillhere web`, at 751 courses and 200 caseloads.

Each signs in through a provider on loopback. She then opens her page and a student, and records a
call, again and again. She pauses for a second between steps, which is far less than a call takes.
"""

import argparse
import asyncio
import os
import random
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import psutil

from benchmarks.report import AS_OF, simulate
from stillhere.flows.dates import today, utc_now
from stillhere.tasks.advising import pages
from stillhere.tasks.advising.store import CONTACT, Store
from stillhere.tasks.delivery import report
from stillhere.tasks.settings import Settings

ADVISERS, CASELOADS, ROUNDS = 50, 200, 12
# A week's calls, which every page is told of.
CALLS = 4_000


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as unused:
        return unused.getsockname()[1]


@contextmanager
def provider() -> Iterator[str]:
    """`make test-tools` installs it. It is up before the server is."""
    command = [Path(sys.prefix, "oidc/bin/oidc-provider-mock"), "--port", str(port := free_port())]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def prepare(folder: Path, issuer: str, port: int) -> Settings:
    settings = simulate(folder)
    if not (settings.reports_dir / pages.LATEST).exists():
        report.write(settings, AS_OF)
    staff = "".join(f"A{n},a{n}@example.org,adviser\n" for n in range(CASELOADS))
    (folder / "staff.csv").write_text(f"staff,email,role\n{staff}")
    with (folder / "stillhere.toml").open("a") as file:
        file.write(
            f'[web]\nurl = "http://127.0.0.1:{port}"\nport = {port}\nissuer = "{issuer}"\n'
            'client_id = "benchmark"\nstaff = "staff.csv"\n'
        )
    made = "A0", utc_now().isoformat(), str(today(settings) - timedelta(1)), None, False
    calls = [(str(n), CONTACT, f"S{100_000 + n}", None, "reached", *made) for n in range(CALLS)]
    Store(settings.web_store).merge("entries", calls)
    return settings


async def work(url: str, page: pages.Page, times: dict[str, list[float]]) -> None:
    pause = random.Random(page.name)
    async with httpx.AsyncClient(base_url=url, follow_redirects=True, verify=False) as client:
        await asyncio.sleep(5 * pause.random())
        form = (await client.get("/", timeout=60)).url
        await client.post(form, data={"sub": f"{page.name}@example.org"}, timeout=60)
        await asyncio.sleep(8)

        async def timed(label: str, *addresses: str, **options: Any) -> httpx.Response:
            await asyncio.sleep(2 * pause.random())
            start = time.perf_counter()
            for address in addresses:
                method = "POST" if address == "entries" else "GET"
                answer = await client.request(method, f"/{page.folder}{address}", **options)
                answer.raise_for_status()
            times[label].append(time.perf_counter() - start)
            return answer

        for student in list(page.students)[:ROUNDS]:
            whole = "index.html", "report.css", "report.js", "live"
            token = (await timed("A page, with its three further requests", *whole)).json()["token"]
            await timed("A student", f"student?id={student}")
            call = {"id": str(uuid.uuid4()), "student_id": student, "what": "reached"}
            await timed(
                "A recorded call", "entries", json=call, headers={"X-Stillhere-Token": token}
            )


async def all_at_once(url: str, caseloads: list[pages.Page]) -> dict[str, list[float]]:
    times: dict[str, list[float]] = defaultdict(list)
    await asyncio.gather(*(work(url, page, times) for page in caseloads))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder to work in, and to use again next time")
    os.environ["STILLHERE_CLIENT_SECRET"] = "benchmark"
    port = free_port()
    with tempfile.TemporaryDirectory() as scratch, provider() as issuer:
        folder = (parser.parse_args().keep or Path(scratch)).absolute()
        folder.mkdir(exist_ok=True)
        settings = prepare(folder, issuer, port)
        every = pages.newest(settings.reports_dir).pages
        caseloads = [every[f"advisers/A{n}/"] for n in range(ADVISERS)]
        command = [Path(sys.executable).with_name("stillhere"), "web"]
        with psutil.Popen(command, cwd=folder, stdout=subprocess.PIPE) as server:
            try:
                server.stdout.readline()
                times = asyncio.run(all_at_once(f"http://127.0.0.1:{port}", caseloads))
                status = Path(f"/proc/{server.pid}/status").read_text()
            finally:
                server.terminate()
    print("| Seconds | Median | 95% within |\n| --- | ---: | ---: |")
    for label, seconds in times.items():
        print(f"| {label} | {np.median(seconds):.3f} | {np.quantile(seconds, 0.95):.3f} |")
    print(f"\nPeak memory: {int(status.partition('VmHWM:')[2].split()[0]) / 1024:.0f} MB.")


if __name__ == "__main__":
    main()
