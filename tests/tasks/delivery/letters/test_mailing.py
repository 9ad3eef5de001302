import shutil
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from stillhere.flows.config import load_settings
from stillhere.tasks import messages
from stillhere.tasks.advising.outbox import Outbox
from stillhere.tasks.advising.store import Entry, Store
from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.delivery import report
from stillhere.tasks.delivery.letters import mailing
from stillhere.tasks.operations.maintenance import web_store
from support import blank
from support.faults import killed
from support.messages import LIKELY_TO_MISS, chosen, morning, night, published_night, send_and_die
from support.outreach import SUNDAY, after
from support.personal import files_in, holds
from support.report import publish_all
from support.smtp import smtp_server


@pytest.fixture
def inbox(monkeypatch):
    monkeypatch.setattr(mailing, "PASS_SECONDS", (0, 0))
    with smtp_server() as inbox:
        monkeypatch.setenv("SMTP", f"smtp://127.0.0.1:{inbox.port}")
        yield inbox


def at(student):
    return f"{student}@canary.example.org"


def received(inbox):
    return Counter(mail["To"].partition("@")[0] for mail in inbox.mails)


def test_every_message_gets_its_true_state_and_none_goes_twice(tmp_path, inbox):
    states = {
        "a-cut-off-after": "uncertain",
        "b-cut-off-before": "deferred",
        "c-full": "deferred",
        "d-unknown": "refused",
        "e-busy": "deferred",
        "f-spam": "refused",
        "g-closing": "deferred",
        "h-fine": "sent",
        "i-stopped": "dropped",
        "j-reached": "dropped",
        "k-barred": "dropped",
        "l-unlisted": "no address",
        "m-shared": "no address",
        "n-two-addresses": "no address",
        "o-two-in-a-cell": "refused",
    }
    ctx = published_night(tmp_path, list(states))
    people = (tmp_path / "people.csv").read_text().replace("l-unlisted,", "stranger,")
    people = people.replace(at("o-two-in-a-cell"), '"x@example.org\nBcc: y@example.org"')
    more = f"sibling,,{at('m-shared').upper()}\nn-two-addresses,,other@example.org\n"
    (tmp_path / "people.csv").write_text(people + more)
    store, now = Store(ctx.settings.web_store), datetime(2024, 3, 25, 7)
    Outbox(store).switch("i-stopped", now, after(1), is_on=False)
    for student, outcome in (("j-reached", "reached"), ("k-barred", "do not contact")):
        store.add(Entry(student, "contact", student, None, outcome, "ab1", now, after(1)))
    inbox.dropped = {at("a-cut-off-after")}
    inbox.cues = {
        ("RCPT", at("b-cut-off-before")): lambda server: server.transport.abort(),
        ("RCPT", at("c-full")): f"452 {at('c-full')} is full",
        ("RCPT", at("d-unknown")): f"550 No {at('d-unknown')}",
        ("DATA", at("e-busy")): "451 Later",
        ("DATA", at("f-spam")): "554 No",
        ("RCPT", at("g-closing")): "421 Closing",
    }
    with pytest.raises(StillhereError, match=r"1 sent; 1 may have gone.* 4 put off") as failure:
        mailing.send(ctx.settings, morning())
    assert "canary" not in str(failure.value).lower()
    messages.settle(ctx)
    assert chosen(ctx, 0, "state") == states

    inbox.cues, inbox.dropped = {}, set()
    assert mailing.send(ctx.settings, morning()).endswith(": 4 sent.")
    assert mailing.send(ctx.settings, morning()).startswith("No message")
    went = [each for each in states if states[each] in ("uncertain", "deferred", "sent")]
    assert received(inbox) == dict.fromkeys(went, 1)
    night(ctx, 0, dict.fromkeys(states, LIKELY_TO_MISS))
    publish_all(ctx, SUNDAY)
    assert mailing.send(ctx.settings, morning()).startswith("No message")
    written = [*files_in(tmp_path / "published"), *files_in(tmp_path / "web")]
    assert not [path for path in written if holds(path, ["CANARY", "canary", "set aside"])]

    root = report.write(ctx.settings, SUNDAY).parent
    records = "".join(path.read_text() for path in root.glob("students/*.js"))
    said = "a message on 25 Mar about A: deadline near (naming the work due on 29 Mar)"
    assert (records.count(f"Sent {said}"), records.count(f"May have been sent {said}")) == (5, 1)


def test_a_name_or_a_title_stays_text_and_the_mail_can_be_stopped(tmp_path, inbox):
    title = "<b>Essay</b> {{ 7*7 }} =?utf-8?q?x=0D=0ABcc:_y@example.org?=\r\nBcc: z@example.org"
    ctx = published_night(tmp_path, ["s"], titles={"next": title})
    name = '"<img src=x>Zoë\r\n.\r\nQUIT"'
    (tmp_path / "people.csv").write_text(f"student_id,name,email\ns,{name},{at('s')}\n", "utf-8")
    mailing.send(ctx.settings, morning())
    [mail] = inbox.mails
    text, html = (mail.get_body([form]).get_content() for form in ("plain", "html"))
    assert "Bcc" not in mail and "\n" not in mail["Subject"]
    assert mail["Subject"].startswith("A: “<b>Essay</b> {{ 7*7 }}")
    assert mail["Subject"].endswith("Bcc: z@example.org” is due on Friday 29 March")
    assert text.startswith("Hello <img src=x>Zoë . QUIT,")
    assert "Études <success@example.org>" in text
    assert "<img" not in html and "<b>" not in html and "&lt;b&gt;Essay" in html
    link = dict(mail.raw_items())["List-Unsubscribe"].strip("<>")
    assert link.startswith(f"{ctx.settings.web.url}/stop/") and link in text and link in html
    assert mail["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    assert Outbox(Store(ctx.settings.web_store)).addressee(link.rpartition("/")[2]) == "s"


def test_a_message_waits_for_a_server_that_is_down_but_only_for_its_own_day(
    tmp_path, inbox, monkeypatch
):
    ctx = published_night(tmp_path, ["early", "late"])
    with monkeypatch.context() as down:
        with smtp_server() as gone:
            down.setenv("SMTP", f"smtp://127.0.0.1:{gone.port}")
        with pytest.raises(StillhereError, match="cannot be reached"):
            mailing.send(ctx.settings, morning())
    # Midnight comes after the first mail.
    done = mailing.send(ctx.settings, lambda: morning(len(inbox.mails))())
    assert done.endswith("1 sent; 1 out of date.")
    assert night(ctx, 1, dict.fromkeys(["early", "late"], LIKELY_TO_MISS)) == {
        "late": "deadline near"
    }
    publish_all(ctx, after(1))
    assert mailing.send(ctx.settings, morning(2)).startswith("No message")
    messages.settle(ctx)
    assert (chosen(ctx, 1, "state"), received(inbox)) == ({"late": "expired"}, {"early": 1})


def test_two_commands_at_once_send_each_once_and_keep_to_the_rate(tmp_path, inbox):
    students = [f"s{n}" for n in range(6)]
    config = published_night(tmp_path, students).settings.root / "stillhere.toml"
    config.write_text(config.read_text().replace("60000", "1200"))
    start = time.monotonic()
    with ThreadPoolExecutor() as pool:
        list(pool.map(mailing.send, [load_settings(config)] * 2, [morning()] * 2))
    assert received(inbox) == dict.fromkeys(students, 1)
    assert time.monotonic() - start >= 5 * 60 / 1200


@pytest.mark.parametrize("lost", ["warehouse", "everything"])
def test_a_restore_from_before_the_morning_sends_nothing_again(tmp_path, inbox, lost):
    ctx = published_night(tmp_path, ["s", "t"])
    blank.on_disk(backup := tmp_path / "backup.duckdb").connection.close()
    web_store.add_to(backup, ctx.settings)
    mailing.send(ctx.settings, morning())
    for table in messages.states.TABLES:
        ctx.db.connection.execute(f"DELETE FROM {table}")
    if lost == "everything":
        shutil.rmtree(tmp_path / "web")
    web_store.take_from(backup, ctx.settings)
    messages.carry_over(ctx, [], had_store=lost == "warehouse")
    true_state = "sent" if lost == "warehouse" else "uncertain"
    assert chosen(ctx, 0, "state") == dict.fromkeys("st", true_state)
    facts = dict.fromkeys(["s", "t", "mate00"], LIKELY_TO_MISS)
    # With nothing left, anyone may have had one since the backup.
    new = {"mate00"} if lost == "warehouse" else set()
    assert set(night(ctx, 0, facts)) == {"s", "t", *new}
    publish_all(ctx, SUNDAY)
    mailing.send(ctx.settings, morning())
    assert night(ctx, 1, facts) == {}
    assert received(inbox) == {"s": 1, "t": 1}


@pytest.mark.world
def test_a_kill_at_any_step_gives_no_duplicate_and_no_false_state(tmp_path, inbox):
    published_night(tmp_path, ["s", "t"])
    config, store = tmp_path / "stillhere.toml", tmp_path / "web"
    settings, clean, seen = load_settings(config), shutil.copytree(store, tmp_path / "clean"), set()
    # Before and after each step from the server's greeting to the first mail's last.
    for nth in range(5, 21):
        shutil.rmtree(store)
        shutil.copytree(clean, store)
        inbox.mails.clear()
        killed(send_and_die, config, f"smtp://127.0.0.1:{inbox.port}", nth)
        mailing.send(settings, morning())
        states, counts = Outbox(Store(settings.web_store)).states(SUNDAY), received(inbox)
        assert (states["t"], counts["t"]) == ("sent", 1)
        seen.add((states["s"], counts["s"]))
    assert seen == {("sent", 1), ("uncertain", 0), ("uncertain", 1)}


def test_messages_wait_for_a_directory_that_has_lost_its_rows(tmp_path, inbox):
    ctx, people = published_night(tmp_path, ["s", "t"]), tmp_path / "people.csv"
    whole = people.read_text()
    people.write_text(whole.splitlines()[0] + "\n")
    with pytest.raises(StillhereError, match=r"people.csv has no address for most"):
        mailing.send(ctx.settings, morning())
    people.write_text(whole)
    assert mailing.send(ctx.settings, morning()).endswith(": 2 sent.")
