"""A class with written scores, on which nights choose messages and mornings send them."""

import itertools
import os
import smtplib
from datetime import UTC, datetime, time, timedelta
from unittest.mock import patch

import polars as pl

from stillhere.flows.config import load_settings
from stillhere.tasks import messages, outreach
from stillhere.tasks.advising.store import Store
from stillhere.tasks.delivery.letters import mailing
from support.faults import die
from support.outreach import NEVER, START, SUNDAY, after, score, university
from support.report import publish_all

SENDING = """
[messages]\nsend = true\n{}
[mail]\nurl_env = "SMTP"\nsender = "Études <success@example.org>"\nper_minute = 60000
[web]\nurl = "https://stillhere.of-a-university-with-a-long-name.example.org"
[report]\ndirectory = "people.csv"
"""
CLASSMATES = [f"mate{n:02}" for n in range(20)]
DOING_WELL = {
    "risk_score": 0.1,
    "frequency": 9,
    "days_since_active": 0,
    "work_missed": 0,
    "p_miss_next": 0.02,
}


def a_class(folder, students, toml="", courses="A"):
    """These students, among classmates who do well. Work is due 5 days after SUNDAY."""
    everyone = {(each, course): 0.1 for each in [*students, *CLASSMATES] for course in courses}
    ctx = university(folder, everyone, toml)
    for course in courses:
        add_piece(ctx, "next", 5, course)
    return ctx


def add_piece(ctx, name, due, course="A", handed_in_by=(), on=None, **columns):
    row = {"course_id": course, "assessment_id": name}
    terms = {"known_from": START, "known_until": NEVER, "kind": "assignment", "due_on": after(due)}
    ctx.db.insert("assessments", pl.DataFrame(row | terms | columns))
    hand_in(ctx, name, handed_in_by, due if on is None else on, course)


def hand_in(ctx, piece, students, day, course="A"):
    if students:
        row = {"course_id": course, "assessment_id": piece, "student_id": list(students)}
        dated = {"submitted_on": after(day), "carried_over": False}
        ctx.db.insert("submissions", pl.DataFrame(row | dated))


def quiet(days):
    return {"days_since_active": days, "risk_score": 0.6}


LIKELY_TO_MISS = {"p_miss_next": 0.5}


def night(ctx, day, facts, *, is_live=True, due=5):
    """Score everyone as doing well, but for `facts`, which are by student or by enrolment."""
    as_of = after(day)
    enrolled = ctx.db.connection.sql("SELECT DISTINCT student_id, course_id FROM enrolments")
    keys = enrolled.fetchall()
    rows = pl.DataFrame([DOING_WELL | facts.get(key[0], {}) | facts.get(key, {}) for key in keys])
    last = pl.lit(as_of) - pl.duration(days=pl.lit(rows["days_since_active"]))
    score(
        ctx,
        as_of,
        dict(zip(keys, rows["risk_score"], strict=True)),
        **rows.to_dict(),
        next_due_on=after(due),
        last_active_date=pl.when(rows["frequency"] > 0).then(last),
    )
    ctx.today = as_of + timedelta(1 if is_live else 30)
    messages.settle(ctx)
    messages.choose(ctx, as_of, outreach.update(ctx, as_of))
    return chosen(ctx, day)


def chosen(ctx, day, column="kind"):
    query = f"SELECT student_id, {column} FROM published.messages WHERE as_of = ?"
    return dict(ctx.db.connection.execute(query, [after(day)]).fetchall())


def morning(day=0):
    """A clock for the morning after that night."""
    return lambda: datetime.combine(SUNDAY + timedelta(day + 1), time(8), UTC)


def published_night(folder, students, toml="", titles=None):
    """A published night on which each of them has a message, and an address."""
    folder.mkdir(exist_ok=True)
    rows = "".join(f"{each},CANARY{each},{each}@canary.example.org\n" for each in students)
    (folder / "people.csv").write_text("student_id,first_name,email\n" + rows)
    ctx = a_class(folder, students, SENDING.format(f"max_share = 1\n{toml}"))
    for piece, title in (titles or {}).items():
        period = {"known_from": START, "known_until": NEVER}
        row = {"course_id": "A", "assessment_id": piece, "title": title} | period
        ctx.db.insert("titles", pl.DataFrame([row]))
    night(ctx, 0, dict.fromkeys(students, LIKELY_TO_MISS))
    publish_all(ctx, SUNDAY)
    return ctx


def send_and_die(config, url, nth):
    """Mail the messages, and be killed at the nth read from the server or write to the outbox."""
    os.environ["SMTP"], steps = url, itertools.count(1)

    def fatal(method):
        def counted(*arguments):
            if next(steps) == nth:
                die()
            result = method(*arguments)
            if next(steps) == nth:
                die()
            return result

        return counted

    with (
        patch.object(smtplib.SMTP, "getreply", fatal(smtplib.SMTP.getreply)),
        patch.object(Store, "write", fatal(Store.write)),
    ):
        mailing.send(load_settings(config), morning())
