"""The link that stops messages, and each student's own page."""

import os
import re
from datetime import date
from unittest.mock import patch

import pytest

from stillhere.flows.web import students
from stillhere.tasks.advising.outbox import Outbox
from stillhere.tasks.advising.store import Store
from stillhere.tasks.base.errors import SettingsError
from support import web
from support.browser import violations
from support.messages import CLASSMATES, LIKELY_TO_MISS, a_class, add_piece, night, published_night
from support.outreach import NEVER, START, SUNDAY, add_activity, settings_in
from support.report import add
from support.report import night as report
from support.servers import free_port

PEOPLE = """student_id,name,email
own,Simulated Own,Own@example.org
mate00,Simulated Mate,mate@example.org
mate01,,shared@example.org
mate02,,shared@example.org
"""
TITLE = "<script>alert(1)</script> Essay"


def test_one_post_stops_messages_for_good_and_opening_the_link_does_not(tmp_path):
    ctx = published_night(tmp_path, ["s", "t"])
    box = Outbox(Store(ctx.settings.web_store))
    box.take(SUNDAY, "s", "sent", "secret")
    with web.in_a_thread(ctx.settings) as door, web.client(door.origin) as mail_program:
        mail_program.headers["Host"] = ctx.settings.web.url.removeprefix("https://")
        assert "<button>" in mail_program.get("/stop/secret").text
        assert mail_program.post("/stop/guess").status_code == 404
        assert box.choices() == []
        for body in ({"data": {"List-Unsubscribe": "One-Click"}}, {"content": iter([b"x"])}):
            stopped = mail_program.post("/stop/secret", follow_redirects=False, **body)
            assert (stopped.status_code, stopped.cookies) == (200, {})
        # It is off until the site turns it on.
        assert mail_program.get(door.link).status_code == 503
        assert "Your courses" not in mail_program.get("/me?id=s").text
    assert {(student, is_on) for _, student, _, is_on in box.choices()} == {("s", False)}


def test_sending_and_students_pages_name_the_settings_that_they_lack(tmp_path):
    lacking = r"send under .* url_env under \[mail\] and url under \[web\] and directory"
    with pytest.raises(SettingsError, match=lacking):
        settings_in(tmp_path, "[messages]\nsend = true")


@pytest.fixture(scope="module")
def door(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("own"), free_port()
    (folder / "people.csv").write_text(PEOPLE)
    (folder / "staff.csv").write_text("staff,email,role\nhe5,he5@example.org,head\n")
    with web.provider() as issuer:
        lines, secret = web.register(issuer, f"http://127.0.0.1:{port}")
        toml = f'{lines}students = true\n[report]\ndirectory = "people.csv"\n'
        ctx = a_class(folder, ["own"], f'{toml}[messages]\nask = "the help desk"', ["BIG", "SMALL"])
        ctx.db.connection.execute(
            "DELETE FROM enrolments WHERE course_id = 'SMALL' AND student_id LIKE 'mate%' "
            "AND student_id > 'mate07'"
        )
        period = {"known_from": START, "known_until": NEVER}
        add(ctx, "titles", course_id="BIG", assessment_id="next", title=TITLE, **period)
        add_piece(ctx, "first", -9, "BIG", ["own", *CLASSMATES], on=-10)
        add(ctx, "marks", course_id="BIG", assessment_id="first", student_id="own", score=0.37)
        visits = [(each, "BIG", -day) for each in CLASSMATES[:11] for day in range(3)]
        add_activity(ctx, [*visits, ("own", "BIG", 0), ("own", "BIG", 1), ("own", "SMALL", -7)])
        night(ctx, 0, {"own": LIKELY_TO_MISS | {"risk_score": 0.87}})
        report(ctx, SUNDAY)
        with (
            patch.dict(os.environ, {web.SECRET: secret}),
            patch.object(students, "today", lambda _: date(2024, 3, 25)),
            web.in_a_thread(ctx.settings, port) as door,
        ):
            yield door


def words(answer):
    shown = answer.text.partition("<main>")[2]
    return " ".join(re.sub(r"<[^>]+>", " ", shown).split())


@pytest.mark.world
def test_a_student_sees_their_own_courses_and_no_score_or_classmate(door):
    with web.client(door.origin) as visitor:
        own = web.sign_in(visitor, "own@example.org")
        assert own.url.path == "/me"
        big, _, small = words(own).partition("SMALL")
        assert "&lt;script&gt;alert(1)&lt;/script&gt; Essay, due Fri 29 Mar" in big
        assert "Class median" in big and "11 Mar 0 0 18 Mar 1 3 " in big
        assert "due Fri 15 Mar: handed in Thu 14 Mar" in big
        assert "median" not in small and "11 Mar 1 18 Mar 0 " in small
        assert "ask the help desk" in small
        assert not re.search(r"(?i)mate\d|risk|rank|chance|37|87|%", words(own))
        assert visitor.get("/me?id=mate00").text == own.text
        for path in ("/pages", "/live", "/student?id=own", "/report.js", "/.own.parquet"):
            assert visitor.get(path).status_code == 403
    for address, status in (("shared@example.org", 403), ("stranger@example.org", 403)):
        with web.client(door.origin) as visitor:
            assert web.sign_in(visitor, address).status_code == status
    with web.client(door.origin) as head:
        web.sign_in(head, "he5@example.org")
        assert {head.get(path).status_code for path in ("/me?id=own", "/.own.parquet")} == {404}


@pytest.mark.world
def test_the_switch_works_on_a_phone_and_only_from_the_page(door, browser):
    box = Outbox(door.site.store)
    with web.client(door.origin) as visitor:
        web.sign_in(visitor, "own@example.org")
        assert visitor.post("/me", data={"do": "off", "token": "guess"}).status_code == 403
        phone = browser.new_context(viewport={"width": 320, "height": 640})
        cookie = {"name": door.cookie, "value": visitor.cookies[door.cookie], "url": door.origin}
    phone.add_cookies([cookie])
    page = phone.new_page()
    page.goto(f"{door.origin}/me")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert violations(page) == []
    for state, is_on in (("off", False), ("on", True)):
        page.get_by_role("button", name=f"Turn messages {state}").click()
        page.get_by_text(f"Messages are {state}").wait_for()
        assert box.is_on(["own"]) is is_on
    page.get_by_role("button", name="Sign out").click()
    page.get_by_role("heading", name="Signed out").wait_for()
