"""A night, a morning and a restore, through the commands and a real mail server."""

import pytest

from stillhere.flows import dates, send
from stillhere.tasks.advising.store import Store
from support.command import query, stillhere
from support.messages import SENDING, morning
from support.nights import TONIGHT
from support.outreach import SUNDAY
from support.personal import files_in, holds
from support.smtp import smtp_server
from support.university import add_settings


@pytest.mark.world
def test_only_send_mails_and_it_mails_once_and_keeps_no_name(
    before_the_run, prefect_dir, monkeypatch
):
    project, clock = before_the_run, morning((TONIGHT - SUNDAY).days)
    for module in (dates, send):
        monkeypatch.setattr(module, "local_now", lambda _: clock())
    students = query(project, "SELECT DISTINCT student_id FROM student_scores")["student_id"]
    rows = "".join(f"{each},CANARY {each},canary.{each}@example.org\n" for each in students)
    (project / "people.csv").write_text("student_id,name,email\n" + rows)
    add_settings(project, SENDING.format(""))
    states = "SELECT student_id, state FROM messages WHERE NOT replayed ORDER BY ALL"
    with smtp_server() as inbox:
        monkeypatch.setenv("SMTP", f"smtp://127.0.0.1:{inbox.port}")
        printed = [stillhere(project, "backup"), stillhere(project, "run")]
        ready = query(project, states).filter(state="ready")["student_id"]
        shown = stillhere(project, "messages").out
        assert len(ready) > 5 and inbox.mails == []
        printed.append(stillhere(project, "send"))
        assert set(query(project, states)["state"]) == {"sent"}
        records = (project / "reports/latest/students").iterdir()
        assert sum(path.read_text().count("Sent a message") for path in records) >= len(ready)

        [backup] = (project / "backups").glob("*.duckdb")
        printed += [
            stillhere(project, *words) for words in (["restore", backup, "--yes"], ["send"])
        ]
        assert query(project, states)["student_id"].equals(ready)
    assert [mail["To"] for mail in inbox.mails] == [f"canary.{each}@example.org" for each in ready]
    for mail in inbox.mails:
        assert mail.get_body(["plain"]).get_content().splitlines()[2] in shown

    (project / "printed.txt").write_text("".join(done.out + done.err for done in printed))
    ours = [project / name for name in ("warehouse", "published", "web", "runs", "backups")]
    written = [path for folder in (*ours, prefect_dir) for path in files_in(folder)]
    assert not [
        it for it in [*written, project / "printed.txt"] if holds(it, ["CANARY", "canary."])
    ]
    assert Store(project / "web/store.sqlite").count([ready[0]]) == 1
