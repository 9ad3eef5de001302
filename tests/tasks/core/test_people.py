"""Accounts that change hands, and students whose ids change."""

import pytest

from support.campus import (
    CLASS,
    S2,
    accounts,
    active_days,
    calendars,
    course,
    enrolled,
    hand_in,
    night,
    piece,
    roll,
    scored_and_held,
    visits,
    work,
)
from support.project import forget, rows
from support.scripted import FEED, REGISTRAR, click, day, noon

BOTH = FEED + REGISTRAR
MATH, PHYS, DONE = "MATH-24S1", "PHYS-24S1", "DONE-24S1"


@pytest.mark.thorough
def test_a_rebuilt_site_leaves_every_click_and_hand_in_with_its_owner(tmp_path):
    old = {
        "lms_courses": [course("2", MATH), course("3", PHYS), course("4", DONE, (0, 15))],
        "lms_users": accounts(CLASS),
        "events": [
            *(click(user, user, place) for user in (1, 2, 3, 4) for place in "234"),
            *visits("2", 20, users=[1]),
        ],
        "assessments": [piece("2", "1", 10), piece("2", "2", 35), piece("3", "3", 12)],
        "submissions": [hand_in("2", "1", 1, 9)],
    }
    records = [row for name in (MATH, PHYS, DONE) for row in roll(name, 0)]
    with night(tmp_path, BOTH, lms=old, records={"records": records}) as ctx:
        forget(ctx, "d")

    # That same afternoon MATH is restored as course 3, and PHYS is not. The accounts are reversed.
    new = {
        "lms_courses": [course("3", MATH), course("2", "NEXT-24S2", S2)],
        "lms_users": accounts(CLASS[::-1], made=20),
        "events": [click(2, 20, "3") | {"occurred_at": noon(20) + 7200}, click(4, 21, "3")],
        "assessments": [piece("3", "2", 10), piece("3", "1", 35)],
        "submissions": [hand_in("3", "2", 1, 9) | {"lms_user_id": "4"}, hand_in("3", "1", 3, 21)],
    }
    with night(tmp_path, BOTH, lms=new) as ctx:
        assert active_days(ctx, MATH) == {"a": [1, 20, 21], "b": [2], "c": [3, 20]}
        assert active_days(ctx, DONE) == {"a": [1], "b": [2], "c": [3]}
        assert calendars(ctx)[DONE] == (0, 15)
        assert work(ctx, MATH) == [(10, ["a"]), (35, ["b"])]
        scored, held = scored_and_held(ctx, 21)
        assert (scored, list(held)) == ([MATH], [PHYS])
        forget(ctx, "c")

    # Account 4 was a forgotten student's, and is now a's. Account 2 was b's before it was c's.
    later = {"lms_users": new["lms_users"], "events": visits("3", 22)}
    with night(tmp_path, BOTH + f'[matching]\ncancelled = ["{PHYS}"]\n', lms=later) as ctx:
        assert active_days(ctx, MATH) == {"a": [1, 20, 21, 22], "b": [2, 22]}
        assert rows(ctx, "SELECT count(*) FROM history.events") == [(10,)]
        assert scored_and_held(ctx, 22) == ([MATH], {})


@pytest.mark.thorough
def test_a_new_id_is_told_from_a_corrected_one(tmp_path):
    def site(ids, *days):
        events = [
            click(user, first + user, place)
            for user in range(1, 8)
            for first in days
            for place in "23"
        ]
        places = [course("2", MATH), course("3", DONE, (0, 15))]
        return {"lms_courses": places, "lms_users": accounts(ids), "events": events}

    students = ["old", "typo", "x", "y", "early", "one"]
    first = {"records": roll(MATH, 0, students) + roll(DONE, 0, students)}
    with night(
        tmp_path, BOTH, lms=site(["old", "tpyo", "y", "x", "early", "one", None], 0), records=first
    ):
        pass

    # The LMS is ahead of the registrar with one id, and one student has a new account as well.
    (tmp_path / "ids.csv").write_text("old_id,new_id\nONE,two\n")
    settings = BOTH + '[matching]\nid_changes = "ids.csv"\n'
    students = ["new", "typo", "x", "y", "early", "two"]
    second = {"records": roll(MATH, 30, students) + roll(DONE, 30, students, passed=True)}
    lms = site(["new", "typo", "x", "y", "late", None, "two"], 30)
    with night(tmp_path, settings, lms=lms, records=second) as ctx:
        assert enrolled(ctx, MATH, 10) == enrolled(ctx, MATH, 40) == sorted(students)
        assert active_days(ctx, MATH) == {
            "new": [1, 31],
            "typo": [2, 32],
            "x": [3, 33],
            "y": [4, 34],
            "early": [5, 35],
            "two": [6, 7, 36, 37],
        }
        finished = {"old": [1], "typo": [2], "y": [3], "x": [4], "early": [5], "one": [6, 7]}
        assert active_days(ctx, DONE) == finished
        assert {s for (s,) in rows(ctx, "SELECT student_id FROM enrolments WHERE passed")} == set(
            finished
        )
        assert scored_and_held(ctx, 40) == ([MATH], {})
        forget(ctx, "new")
    with night(tmp_path, f"{settings}corrected_on = [{day(37)}]\n") as ctx:
        assert (active_days(ctx, DONE)["x"], active_days(ctx, DONE)["y"]) == ([3], [4])
        forget(ctx, "one")

    with night(
        tmp_path, settings, lms=lms, records={"records": first["records"] + second["records"]}
    ) as ctx:
        ids = (
            "SELECT student_id FROM history.records UNION SELECT student_id FROM history.lms_users"
        )
        assert {s for (s,) in rows(ctx, ids)} == {"typo", "tpyo", "x", "y", "early", "late"}
        assert {u for (u,) in rows(ctx, "SELECT lms_user_id FROM history.events")} == set("2345")


def test_where_the_data_cannot_tell_the_course_is_held_until_a_setting_does(tmp_path):
    def site(ids, number):
        users = accounts(ids, made=None)
        return {
            "lms_courses": [course("2", MATH)],
            "lms_users": users,
            "events": [click(1, number, "2")],
        }

    with night(tmp_path, BOTH, lms=site("ab", 5), records={"records": roll(MATH, 0, "ab")}):
        pass
    with night(tmp_path, BOTH, lms=site("ba", 6)) as ctx:
        assert scored_and_held(ctx, 5) == ([MATH], {})
        message = scored_and_held(ctx, 6)[1][MATH]
    for key, days in [("reassigned_on", {"a": [5], "b": [6]}), ("corrected_on", {"b": [5, 6]})]:
        setting = f"{key} = [2024-02-25]"
        assert setting in message
        with night(tmp_path, f"{BOTH}[matching]\n{setting}\n") as ctx:
            assert active_days(ctx, MATH) == days
            assert scored_and_held(ctx, 6) == ([MATH], {})


@pytest.mark.thorough
def test_ids_that_a_rebuilt_site_reuses_later_are_no_second_rebuild(tmp_path):
    def site(users, event_id, number, code=MATH):
        events = [click(1, number, "2", event_id=event_id)]
        return {"lms_courses": [course("2", code)], "lms_users": users, "events": events}

    with night(tmp_path, BOTH, lms=site(accounts("xy"), 900, -40, "GONE-23S2")):
        pass
    first = {"records": roll(MATH, 0, "ac")}
    with night(tmp_path, BOTH, lms=site(accounts("a", made=-30), 1, 3), records=first):
        pass
    users = [*accounts("b", made=-30), accounts("xz", made=20)[1]]
    second = {"records": roll(MATH, 20, "bd")}
    with night(tmp_path, BOTH, lms=site(users, 2, 20, "Calculus"), records=second) as ctx:
        assert active_days(ctx, MATH) == {"b": [3, 20]}
        # Nothing shows whether c became d, so the run asks.
        assert [f.course_id for f in ctx.findings if f.check_name == "id_changes"] == [MATH]
        assert scored_and_held(ctx, 20) == ([MATH], {})


@pytest.mark.thorough
def test_one_account_with_a_new_time_of_creation_is_no_rebuild(tmp_path):
    lms = {"lms_courses": [course("2", MATH)], "lms_users": accounts(CLASS)}
    first = lms | {"events": visits("2", 3)}
    with night(tmp_path, BOTH, lms=first, records={"records": roll(MATH, 0)}):
        pass
    users = [*accounts(CLASS[:1], made=-400), *accounts(CLASS)[1:]]
    with night(tmp_path, BOTH, lms=lms | {"lms_users": users, "events": visits("2", 4)}) as ctx:
        assert rows(ctx, "FROM history.reads WHERE ids_reused") == []
        assert active_days(ctx, MATH) == {student: [3, 4] for student in CLASS}


@pytest.mark.thorough
def test_a_placeholder_on_many_accounts_does_not_make_them_one_person(tmp_path):
    lms = {
        "lms_courses": [course("2", MATH)],
        "lms_users": accounts(CLASS),
        "events": visits("2", 3),
    }
    with night(tmp_path, BOTH, lms=lms, records={"records": roll(MATH, 0)}):
        pass
    with night(tmp_path, BOTH, lms={"lms_users": accounts(["ALUMNI"] * 4)}) as ctx:
        assert active_days(ctx, MATH) == {student: [3] for student in CLASS}
        assert rows(ctx, "FROM people") == []


@pytest.mark.thorough
def test_a_new_id_stays_its_students_when_a_rebuilt_site_puts_it_on_another_account(tmp_path):
    lms = {
        "lms_courses": [course("2", MATH)],
        "lms_users": accounts(CLASS),
        "events": visits("2", 3),
    }
    with night(tmp_path, BOTH, lms=lms, records={"records": roll(DONE, 0)}):
        pass
    renumbered = ["a2", *CLASS[1:]]
    lms = {"lms_users": accounts(renumbered), "events": visits("2", 7)}
    with night(tmp_path, BOTH, lms=lms, records={"records": roll(MATH, 7, renumbered)}):
        pass
    with night(tmp_path, BOTH, lms={"lms_users": accounts(renumbered[::-1], made=20)}) as ctx:
        assert rows(ctx, "SELECT student_id, person_id FROM people ORDER BY position") == [
            ("a", "a"),
            ("a2", "a"),
        ]
