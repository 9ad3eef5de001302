"""Three weeks of advisers' work in Chromium, with real nights, sign-in and mail."""

import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import polars as pl
import pytest

from stillhere.tasks.advising.store import Store
from stillhere.tasks.simulation import AS_OF, TINY, replay
from support import web
from support.browser import violations
from support.command import query, stillhere
from support.nights import CHEAP_MODELS, run_night
from support.servers import free_port
from support.smtp import smtp_server

SUNDAYS = [AS_OF + timedelta(7 * week) for week in range(3)]
SETTINGS = """[outreach]
caseload = "caseloads.csv"
contacts = "contacts"
min_risk = 0.05
[mail]
url_env = "SMTP"
sender = "success@example.org"
"""
STAFF = """staff,email,role,scope
ab1,ab1@example.org,adviser,
cd2,cd2@example.org,adviser,ab1
le3,le3@example.org,lecturer,MATH101-*
he5,he5@example.org,head,
"""
# The real command, but for the date on which it records calls.
ON_A_DAY = """
import sys
from datetime import date
from stillhere.flows.cli import main
from stillhere.flows.web import recording
day = date.fromisoformat(sys.argv.pop())
recording.today = lambda settings: day
main()
"""


class Server:
    def __init__(self, folder, secret):
        self.folder, self.secret, self.process = folder, secret, None

    def start(self, day):
        command = [sys.executable, "-c", ON_A_DAY, "web", str(day)]
        environment = os.environ | {web.SECRET: self.secret}
        options = {"cwd": self.folder, "env": environment, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(command, **options)
        assert self.process.stdout.readline().startswith(b"Serving")

    def stop(self, how="kill"):
        getattr(self.process, how)()
        self.process.communicate()
        self.process = None


def wait_until_drawn(page):
    """A served page draws once the server has said what is new, which is when this link comes."""
    page.get_by_role("link", name="Sign out").wait_for()


def record(page, student, outcome, follow_up=None):
    page.goto(f"{page.url.partition('#')[0]}#student={student}")
    page.get_by_role("heading", name=student).wait_for()
    if follow_up:
        page.get_by_label("Follow up on").fill(str(follow_up))
    page.locator("#record").get_by_role("button", name=f"{outcome}:").click()
    page.locator("#said", has_text=f"Saved for {student}: {outcome}.").wait_for()


@pytest.fixture
def site(tmp_path, monkeypatch):
    url = f"http://127.0.0.1:{free_port()}"
    with web.provider() as issuer, smtp_server() as inbox:
        monkeypatch.setenv("SMTP", f"smtp://127.0.0.1:{inbox.port}")
        lines, secret = web.register(issuer, url)
        server = Server(tmp_path, secret)
        yield url, lines, server, inbox
        if server.process:
            server.stop()


def test_no_call_or_request_is_lost(tmp_path, site, browser):
    (url, lines, server, inbox), folder = site, tmp_path
    exports = replay(folder, replace(TINY, finished_terms=0), SUNDAYS, "csv")
    config = next(exports).config
    text = re.sub(r"\[outreach\]\n.*\n", "", config.read_text())
    config.write_text(text + SETTINGS + lines + CHEAP_MODELS)
    (folder / "staff.csv").write_text(STAFF)
    (folder / "caseloads.csv").write_text("adviser,course_id,capacity\nab1,MATH101*,8\n")
    (folder / "contacts").mkdir()

    def signed_in(code):
        context = browser.new_context(viewport={"width": 1280, "height": 800})
        context.route(
            lambda address: "//127.0.0.1" not in address and "//localhost" not in address,
            lambda route: route.abort(),
        )
        page = context.new_page()
        page.on("pageerror", lambda error: pytest.fail(str(error)))
        page.goto(url)
        page.get_by_placeholder("sub").fill(f"{code}@example.org")
        page.get_by_role("button", name="Authorize").click()
        wait_until_drawn(page)
        return page

    def listed(day):
        own = "SELECT student_id FROM outreach_list WHERE as_of = ? AND adviser = 'ab1'"
        return query(folder, f"{own} ORDER BY position", day)["student_id"].to_list()

    def contacts():
        return set(
            query(folder, "SELECT student_id, outcome, contacted_by FROM outreach_contacts").rows()
        )

    # The first week.
    run_night(folder, SUNDAYS[0])
    reached, missed, asked, mistaken, filed, late, *_ = first = listed(SUNDAYS[0])
    stillhere(folder, "send")
    subject = f"{len(first)} students to contact this week"
    assert inbox.take()[:2] == [("ab1@example.org", subject), ("cd2@example.org", subject)]
    server.start(SUNDAYS[0] + timedelta(1))
    adviser, colleague, lecturer, head = map(signed_in, ["ab1", "cd2", "le3", "he5"])
    assert adviser.url.startswith(f"{url}/advisers/ab1/")
    assert (
        adviser.locator("#students tbody tr")
        .nth(4)
        .evaluate("row => row.getBoundingClientRect().bottom")
        <= 800
    )

    adviser.get_by_role("button", name=f"Reached: {reached}").click()
    adviser.locator("#students tbody tr").first.get_by_text("✓ Reached").wait_for()
    record(adviser, missed, "No answer", SUNDAYS[0] + timedelta(4))
    record(adviser, mistaken, "Do not contact")
    adviser.locator("#said").get_by_role("button", name="Undo").click()
    adviser.locator("#said", has_text="Undone").wait_for()
    record(adviser, asked, "Do not contact")
    server.stop()
    adviser.get_by_role("button", name="May be contacted").click()
    adviser.locator("#said", has_text="Not saved").wait_for()
    assert violations(adviser) == []
    server.start(SUNDAYS[0] + timedelta(2))

    record(lecturer, late, "Has asked for help")
    assert violations(lecturer) == []
    colleague.reload()
    wait_until_drawn(colleague)
    assert late in colleague.locator("#concerns").inner_text()
    assert (
        colleague.locator("#students tr", has_text=asked).get_by_text("Do not contact").is_visible()
    )
    assert colleague.get_by_role("button", name=f"{len(first) - 2} still to contact").is_visible()
    assert violations(colleague) == []
    backup = stillhere(folder, "backup").out.strip()
    workbook = folder / "contacts/ab1/outreach.csv"
    workbook.parent.mkdir()
    sheet = pl.read_csv(folder / "reports/latest/advisers/ab1/outreach.csv", infer_schema=False)
    sheet.with_columns(do_not_contact=pl.col("student_id") == filed).write_csv(workbook)

    # The second week's night runs while a call is recorded, and then the file is overwritten.
    next(exports)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(run_night, folder, SUNDAYS[1])
        record(colleague, late, "Referred")
        running.result()
    workbook.write_text("student_id,contacted_on,outcome\nnobody,2024-05-06,reached\n")
    server.stop("terminate")
    server.start(SUNDAYS[1] + timedelta(1))
    second = listed(SUNDAYS[1])
    assert not {reached, asked, filed} & set(second)
    adviser.goto(url)
    wait_until_drawn(adviser)
    active = "SELECT max(date) FROM daily_activity WHERE student_id = ?"
    for student in (reached, missed):
        cells = adviser.locator("#follow-up tr", has_text=student).locator("td")
        is_back = query(folder, active, student).item() > SUNDAYS[0] + timedelta(1)
        assert cells.nth(2).inner_text().startswith("Yes") == is_back
    assert cells.nth(4).inner_text() == "Due 2 May"
    assert adviser.locator("#concerns").is_hidden()
    record(adviser, second[-1], "Do not contact")
    stillhere(folder, "send")
    assert ("ab1@example.org", f"{len(second) - 1} students to contact this week") in inbox.take()

    # The third week begins with a restore of the first week's backup.
    stillhere(folder, "restore", backup, "--yes")
    everything = {
        (reached, "reached", "ab1"),
        (missed, "no answer", "ab1"),
        (asked, "do not contact", "ab1"),
        (filed, "do not contact", "ab1"),
        (late, "referred", "cd2"),
        (second[-1], "do not contact", "ab1"),
    }
    assert contacts() == everything
    next(exports)
    run_night(folder, SUNDAYS[2])
    assert contacts() == everything
    assert not {asked, filed, second[-1]} & set(listed(SUNDAYS[2]))
    adviser.goto(url)
    wait_until_drawn(adviser)
    assert "ab1/outreach.csv, row 2: no such student" in adviser.locator("#unread").inner_text()
    head.reload()
    wait_until_drawn(head)
    week = head.locator("#caseload-calls tr", has_text="ab1").filter(has_text="29 Apr")
    assert week.locator("td").all_inner_texts()[1:4] == [str(len(first)), "5", "2"]
    for address in (
        "",
        "evidence.html",
        "diagnostics.html",
        "courses/MATH101-24S1/",
        "pages",
        "nowhere",
    ):
        head.goto(f"{url}/{address}", wait_until="networkidle")
        assert violations(head) == [], address

    # The store is lost, a backup brings it back, and one student is then erased from both.
    server.stop()
    store = Store(folder / "web/store.sqlite")
    entries, backup = store.whole("entries"), stillhere(folder, "backup").out.strip()
    shutil.rmtree(folder / "web")
    stillhere(folder, "restore", backup, "--yes")
    assert store.whole("entries") == entries
    stillhere(folder, "retract", "web", SUNDAYS[0] + timedelta(1), "--student", missed, "--yes")
    stillhere(folder, "forget", reached, "--yes")
    stillhere(folder, "restore", backup, "--yes")
    assert contacts() == {each for each in everything if each[0] not in (reached, missed)}
    files = [*(folder / "web").iterdir(), *(folder / "backups").iterdir()]
    assert [path.name for path in files if reached.encode() in path.read_bytes()] == []
