from datetime import UTC, datetime

import polars as pl
import pytest

from stillhere.flows.messages import as_they_read
from stillhere.tasks.advising.outbox import Outbox
from stillhere.tasks.advising.store import Entry, Store
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.ingest import memory
from support.messages import (
    CLASSMATES,
    LIKELY_TO_MISS,
    SENDING,
    a_class,
    add_piece,
    chosen,
    hand_in,
    night,
    quiet,
)
from support.outreach import NEVER, START, add_activity, after, listed, revise, settings_in
from support.report import publish_all

MISSED = {"work_missed": 1}
NO_LIST = "[outreach]\ncapacity = 0\n"


def test_each_kind_goes_to_whom_it_is_true_of(tmp_path):
    facts = {
        "likely": LIKELY_TO_MISS,
        "handed-in": LIKELY_TO_MISS,
        "excused": LIKELY_TO_MISS,
        "unsure": LIKELY_TO_MISS,
        "long-gone": LIKELY_TO_MISS | quiet(21),
        "missed": MISSED,
        "quiet": quiet(7),
        "nearly-quiet": quiet(6),
        "week-off": {"days_since_active": 7},
        "fortnight-off": {"days_since_active": 14},
        "working-offline": quiet(8),
        "newcomer": {"frequency": 0},
        "just-enrolled": {"frequency": 0},
    }
    ctx = a_class(tmp_path, facts)
    add_piece(ctx, "old", -2, handed_in_by=CLASSMATES, closes_on=NEVER)
    hand_in(ctx, "next", ["handed-in", "working-offline"], -1)
    add_piece(ctx, "next", 5, student_id="excused", required=False)
    add_piece(ctx, "next", 5, student_id="unsure", required=None)
    for student, day in (("newcomer", -6), ("just-enrolled", -2)):
        change = "UPDATE enrolments SET enrolled_on = ? WHERE student_id = ?"
        ctx.db.connection.execute(change, [after(day), student])
    assert night(ctx, 0, facts) == {
        "likely": "deadline near",
        "missed": "missed work",
        "quiet": "gone quiet",
        "fortnight-off": "gone quiet",
        "newcomer": "never began",
    }
    named = ctx.db.connection.sql("SELECT DISTINCT kind, due_on FROM published.message_items")
    assert dict(named.fetchall()) == {
        **dict.fromkeys(["deadline near", "gone quiet", "never began"], after(5)),
        "missed work": after(-2),
    }
    assert set(chosen(ctx, 0, "state").values()) == {"ready"}


def test_missed_work_is_named_only_if_it_is_known_to_be_open(tmp_path):
    pieces = {
        "OPEN": {"closes_on": after(2)},
        "CLOSES-IN-THE-MORNING": {"closes_on": after(1)},
        "UNSAID": {},
        "TAKEN-LATE-BEFORE": {},
        "TAKEN-A-LITTLE-LATE": {},
        "TAKEN-LATE-LATER": {},
        "QUIZ": {"kind": "quiz"},
        "FEW-DID-IT": {"closes_on": NEVER},
    }
    ctx = a_class(tmp_path, ["s"], courses=pieces)
    for course, terms in pieces.items():
        done = CLASSMATES[: 6 if course == "FEW-DID-IT" else 20]
        add_piece(ctx, "old", -2, course, done, **terms)
    late = {"TAKEN-LATE-BEFORE": -17, "TAKEN-A-LITTLE-LATE": -18, "TAKEN-LATE-LATER": 1, "QUIZ": -9}
    for course, day in late.items():
        add_piece(ctx, "older", -20, course, CLASSMATES[:3], on=day)
    night(ctx, 0, {"s": MISSED})
    named = ctx.db.connection.table("published.message_items").pl()["course_id"]
    assert set(named) == {"OPEN", "TAKEN-LATE-BEFORE"}


def test_one_message_covers_all_courses_and_nothing_is_said_twice(tmp_path):
    ctx = a_class(tmp_path, ["s"], NO_LIST, "AB")

    def facts(day):
        return {("s", "A"): quiet(7 + day), ("s", "B"): LIKELY_TO_MISS}

    assert night(ctx, 0, facts(0)) == {"s": "deadline near"}
    items = "SELECT place, course_id, kind FROM published.message_items ORDER BY place"
    assert ctx.db.connection.sql(items).fetchall() == [
        (1, "B", "deadline near"),
        (2, "A", "gone quiet"),
    ]
    add_piece(ctx, "later", 12, "B")
    assert night(ctx, 6, facts(6), due=12) == {}
    assert night(ctx, 7, facts(7), due=12) == {"s": "deadline near"}
    assert ctx.db.connection.sql(items).shape[0] == 3
    # Back, and then quiet again.
    assert night(ctx, 21, {("s", "A"): quiet(7)}) == {}
    assert night(ctx, 28, {("s", "A"): quiet(14)}) == {"s": "gone quiet"}


def test_nobody_is_written_to_who_has_left_said_no_or_just_been_reached(tmp_path):
    calls = {
        "reached": ("reached", -6),
        "reached-long-ago": ("reached", -7),
        "no-answer": ("no answer", -1),
        "barred": ("do not contact", -20),
        "barred-after-midnight": ("do not contact", 1),
    }
    students = [*calls, "stopped", "stopped-and-resumed", "withdrawn"]
    ctx = a_class(tmp_path, students)
    store, now = Store(ctx.settings.web_store), datetime(2024, 3, 1)
    for student, (outcome, day) in calls.items():
        store.add(Entry(student, "contact", student, None, outcome, "ab1", now, after(day)))
    for student in ("stopped", "stopped-and-resumed"):
        Outbox(store).switch(student, now, START, is_on=False)
    Outbox(store).switch("stopped-and-resumed", datetime(2024, 3, 2), START, is_on=True)
    revise(ctx, "withdrawn", "A", after(0), "withdrawn", after(0))
    facts = dict.fromkeys(students, LIKELY_TO_MISS)
    assert set(night(ctx, 0, facts)) == {"reached-long-ago", "no-answer", "stopped-and-resumed"}
    # The request outlasts the store that it was made in.
    ctx.settings.web_store.unlink()
    assert set(night(ctx, 1, facts)) == {"reached"}


def test_none_comes_from_a_held_course_a_late_source_a_gap_or_a_break(tmp_path):
    courses = ["FINE", "HELD", "LATE", "GAP", "BREAK", "EVE-OF-A-BREAK"]
    ctx = a_class(tmp_path, ["s"], courses=courses)
    ctx.report(Finding("freshness", "held", "", course_id="HELD", as_of=after(0)))
    ctx.report(Finding("stale_data", "info", "", course_id="LATE", as_of=after(0)))
    days = [("is_gap", "GAP", 0), ("is_break", "BREAK", 0), ("is_break", "EVE-OF-A-BREAK", 1)]
    for flag, course, day in days:
        change = f"UPDATE course_days SET {flag} = true WHERE course_id = ? AND date = ?"
        ctx.db.connection.execute(change, [course, after(day)])
    night(ctx, 0, {"s": LIKELY_TO_MISS})
    assert ctx.db.connection.table("published.message_items").pl()["course_id"].to_list() == [
        "FINE"
    ]


def test_a_past_date_gives_previews_which_no_real_night_counts(tmp_path):
    ctx, facts = a_class(tmp_path, ["s"], NO_LIST), {"s": LIKELY_TO_MISS}
    night(ctx, 0, facts, is_live=False)
    assert chosen(ctx, 0, "state") == {"s": "preview"}
    assert not ctx.settings.web_store.exists()
    assert night(ctx, 1, facts, is_live=False) == {}
    night(ctx, 1, facts)
    assert chosen(ctx, 1, "state") == {"s": "ready"}
    night(ctx, 1, {}, is_live=False)
    assert chosen(ctx, 1, "state") == {"s": "offered"}


def test_a_rerun_keeps_what_is_still_true_and_drops_the_rest(tmp_path):
    ctx = a_class(tmp_path, ["kept", "sent", "corrected", "new"])
    night(ctx, 0, dict.fromkeys(["kept", "sent", "corrected"], LIKELY_TO_MISS))
    box = Outbox(Store(ctx.settings.web_store))
    box.take(after(0), "sent", "sent")
    night(ctx, 0, dict.fromkeys(["kept", "new"], LIKELY_TO_MISS))
    states = {"kept": "ready", "sent": "sent", "corrected": "dropped", "new": "ready"}
    assert chosen(ctx, 0, "state") == box.states(after(0)) == states


def test_an_unusual_share_of_a_class_is_held_until_it_is_accepted(tmp_path):
    ctx = a_class(tmp_path, ["s"], SENDING.format(""), "AB")
    facts = {(each, "A"): LIKELY_TO_MISS for each in CLASSMATES[:11]} | {("s", "B"): quiet(7)}
    night(ctx, 0, facts)
    assert chosen(ctx, 0, "state") == dict.fromkeys(CLASSMATES[:11], "held") | {"s": "ready"}
    [why] = [found for found in ctx.findings if found.check_name == "messages"]
    assert (why.status, why.course_id) == ("warning", "A")
    assert "11 of the 21" in why.message and f"accept messages --as-of {after(0)}" in why.message
    accepted = {"check_name": "messages", "as_of": after(0), "run_id": "x"}
    ctx.db.insert("acceptances", pl.DataFrame(accepted))
    night(ctx, 0, facts)
    assert list(chosen(ctx, 0, "state").values()) == ["ready"] * 12


def test_a_damaged_store_costs_only_the_messages(tmp_path):
    ctx = a_class(tmp_path, ["s"])
    ctx.settings.web_store.parent.mkdir()
    ctx.settings.web_store.write_bytes(b"not a database" * 100)
    assert night(ctx, 0, {"s": LIKELY_TO_MISS | quiet(7)}) == {}
    assert listed(ctx, after(0)) == ["s"]
    assert sum("no student gets a message" in found.message for found in ctx.findings) == 1


@pytest.mark.parametrize(("toml", "first"), [("[messages]\ncrm = true\n", "deaf"), ("", "riskier")])
def test_whoever_does_not_respond_to_a_message_that_went_rises_on_the_list(tmp_path, toml, first):
    ctx = a_class(tmp_path, ["deaf", "heeds", "riskier"], toml)
    night(ctx, 0, dict.fromkeys(["deaf", "heeds"], LIKELY_TO_MISS))
    hand_in(ctx, "next", ["heeds"], 4)
    # Coming to the course is no response to a message about work.
    add_activity(ctx, [("deaf", "A", 2)])
    risks = {"deaf": 0.5, "heeds": 0.55, "riskier": 0.6}
    night(ctx, 7, {each: MISSED | {"risk_score": risk} for each, risk in risks.items()})
    (student, why_now), *others = listed(ctx, after(7), "student_id, why_now")
    assert student == first
    assert ("Has not responded to the message of 25 Mar" in why_now) == (first == "deaf")
    assert "responded" not in str(others)


def test_a_gradebook_from_before_the_night_brings_no_message_about_work(tmp_path):
    ctx = a_class(tmp_path, ["s"], courses=["FRESH", "OLD"])
    for course in ("FRESH", "OLD"):
        ctx.db.run(
            "INSERT INTO course_links VALUES ($c, 'ou', $c, 0, false, true, 0, 0, $d, $d, 0, 0, 0)",
            c=course,
            d=START,
        )
        stored = {"lms_course_id": course, "assessment_id": "next", "kind": "quiz", "read_after": 0}
        ctx.db.insert("history.assessments", pl.DataFrame(stored | {"source": "ou"}))
    late = int(datetime(2024, 3, 24, 23, tzinfo=UTC).timestamp())
    reads = {"FRESH": (0, late), "OLD": (0, late - 86_400)}
    memory.remember(ctx.db, "ou", memory.Memory(courses_read_at=reads))
    night(ctx, 0, {"s": LIKELY_TO_MISS})
    assert ctx.db.connection.table("published.message_items").pl()["course_id"].to_list() == [
        "FRESH"
    ]
    assert any("the work of OLD" in found.message for found in ctx.findings)


def test_a_rerun_under_a_new_id_chooses_no_second_message(tmp_path):
    ctx = a_class(tmp_path, ["old"])
    night(ctx, 0, {"old": LIKELY_TO_MISS})
    Outbox(Store(ctx.settings.web_store)).take(after(0), "old", "sent")
    ctx.db.connection.execute(
        "UPDATE enrolments SET student_id = 'new' WHERE student_id = 'old';"
        "INSERT INTO people BY NAME SELECT *, 'old' AS person_id "
        "FROM (VALUES ('old', 0), ('new', 1)) AS ids(student_id, position)"
    )
    for day in (0, 1):
        assert "new" not in night(ctx, day, {"new": LIKELY_TO_MISS})


@pytest.mark.parametrize(
    ("before", "then", "again"), [("crm = true", "handed over", []), ("", "offered", ["s"])]
)
def test_turning_mail_on_tells_only_those_whom_nothing_else_told(tmp_path, before, then, again):
    ctx = a_class(tmp_path, ["s"], f"{NO_LIST}[messages]\n{before}\n")
    night(ctx, 0, {"s": quiet(7)})
    box = Outbox(Store(ctx.settings.web_store))
    assert list(box.waiting_for_mail(after(0))) == again
    ctx.settings = settings_in(tmp_path, SENDING.format(""))
    assert list(night(ctx, 1, {"s": quiet(8)})) == again
    assert chosen(ctx, 0, "state") == {"s": then}


def test_neither_a_failed_run_nor_those_who_rest_get_a_class_past_the_hold(tmp_path):
    ctx = a_class(tmp_path, ["s"], NO_LIST)
    night(ctx, -1, dict.fromkeys(CLASSMATES[:6], quiet(7)))
    with pytest.raises(OSError), ctx.db.transaction():
        night(ctx, 0, {"s": LIKELY_TO_MISS})
        raise OSError
    night(ctx, 0, dict.fromkeys(["s", *CLASSMATES[:11]], LIKELY_TO_MISS))
    assert list(chosen(ctx, 0, "state").values()) == ["held"] * 6


def test_not_having_enrolled_is_said_once_beside_any_other_point(tmp_path):
    ctx = a_class(tmp_path, ["only", "also"], NO_LIST, "AB")
    for day in (0, 7):
        late = {
            "as_of": after(day),
            "student_id": ["only", "also"],
            "term": "T1",
            "next_term": "T2",
        }
        state = {"p_return": 0.5, "basis": "", "enrolled_next": False, "not_yet_enrolled": True}
        rows = pl.DataFrame(late | state).with_columns(reasons=pl.lit([], pl.List(pl.String)))
        ctx.db.insert("published.return_scores", rows)
    facts = {("also", "A"): LIKELY_TO_MISS}
    assert night(ctx, 0, facts) == {"only": "not yet enrolled", "also": "deadline near"}
    publish_all(ctx, after(0))
    shown = as_they_read(tmp_path / "stillhere.toml", None)
    assert shown.count("Subject: Your enrolment for T2") == 1
    assert shown.count("- T2: we have no record yet of your enrolment.") == 1
    assert night(ctx, 7, {}) == {}
