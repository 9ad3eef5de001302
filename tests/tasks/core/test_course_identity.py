"""Courses that are renamed, reset, restored and recoded. Each case is a course of one site."""

import pytest

from support.campus import (
    CLASS,
    S1,
    S2,
    accounts,
    active_days,
    calendars,
    course,
    enrol,
    enrolled,
    hand_in,
    night,
    piece,
    roll,
    scored_and_held,
    visits,
    work,
)
from support.project import counts, rows
from support.scripted import FEED, REGISTRAR, click, day, noon

BOTH = FEED + REGISTRAR
NAMES = ["OLD", "RESET", "SAME", "RESTORE", "EMPTY", "COPY", "TYPO", "PUTOFF", "RETITLED", "SHELL"]
LAST_YEAR = (S1[0] - 365, S1[1] - 365)


def three_nights():
    """What the site shows on days 20, 40 and 160. A course's id is its module, or that and a 2."""
    first = {name: course(name, f"{name}-24S1") for name in NAMES}
    first["TYPO"] = course("TYPO", "Tpyo")
    first["SHELL"] = course("SHELL", "SHELL-24S1", LAST_YEAR)
    copied = ["RESTORE", "EMPTY", "COPY"]
    yield {
        "lms_courses": list(first.values()),
        "lms_users": accounts([*CLASS, "e"]),
        "lms_enrolments": [row for name in NAMES for row in enrol(name, -5)],
        "events": [row for name in NAMES for row in visits(name, 3, 20)],
        "assessments": [
            piece(name, f"{name}:{due}", due) for name in ["RESET", *copied] for due in (10, 35)
        ],
        "submissions": [
            hand_in(name, f"{name}:10", user, 9) for name in ["RESET", *copied] for user in (1, 2)
        ],
    }

    second = first | {
        "RESTORE": course("RESTORE2", "RESTORE-24S1"),
        "EMPTY": course("EMPTY", "EMPTY-24S1_broken"),
        "EMPTY2": course("EMPTY2", "EMPTY-24S1"),
        "COPY2": course("COPY2", "COPY-24S1 copy 1"),
        "TYPO": course("TYPO", "TYPO-24S1"),
        "PUTOFF": course("PUTOFF", "PUTOFF-24S1", (2, 118)),
        "RETITLED": course("RETITLED", "Calculus"),
        "SHELL": course("SHELL", "SHELL-24S1"),
    }
    yield {
        "lms_courses": list(second.values()),
        "lms_enrolments": [
            *enrol("RESTORE2", 28),
            *enrol("RESTORE", 30, enrolled=False),
            *enrol("RESTORE2", 38, [4], enrolled=False),
        ],
        "events": [*visits("RESTORE2", 40), *visits("EMPTY2", 40), *visits("RETITLED", 40)],
        "assessments": [
            *(piece(f"{name}2", f"{name}2:{due}", due, 28) for name in copied for due in (10, 35)),
            # Of the two, the one that is not in use is hidden.
            *(
                piece(name, f"{name}:35", 35, 29) | {"required": False}
                for name in ("EMPTY", "COPY2")
            ),
        ],
        "submissions": [
            *(hand_in(f"{n}2", f"{n}2:10", u, 9) for n in ("RESTORE", "COPY") for u in (1, 2)),
            hand_in("RESTORE2", "RESTORE2:35", 3, 34),
            hand_in("EMPTY2", "EMPTY2:35", 3, 34),
            hand_in("COPY", "COPY:35", 3, 34),
        ],
    }

    third = second | {
        "OLD": course("OLD", "OLD-24S1_old", (0, 130)),
        "RESET": course("RESET", "RESET-24S2", S2),
        "SAME": course("SAME", "SAME-24S1", S2),
    }
    reset = click(9, 140, "RESET", event_name="course_reset_ended", staff_only=True)
    yield {
        "lms_courses": list(third.values()),
        "lms_enrolments": [
            *(row for n in ("RESET", "SAME") for row in enrol(n, 140, [2, 3, 4], enrolled=False)),
            *(row for n in ("RESET", "SAME") for row in enrol(n, 142, [5])),
        ],
        "events": [
            reset,
            *visits("RESET", 130, 145, 160, users=[1]),
            *visits("RESET", 160, users=[5]),
            *visits("SAME", 160, users=[1, 5]),
        ],
        "assessments": [piece("RESET", "RESET:10", 157, 141)],
        "submissions": [hand_in("RESET", "RESET:35", 1, 130), hand_in("RESET", "RESET:10", 5, 156)],
        "marks": [
            {"lms_course_id": "RESET", "assessment_id": "RESET:10", "lms_user_id": "1"}
            | {"score": score, "known_at": noon(number)}
            for score, number in [(0.8, 50), (None, 139)]
        ],
    }


def followed(folder, settings, extracts):
    *earlier, last = zip(three_nights(), extracts, strict=True)
    for lms, records in earlier:
        with night(folder, settings, lms=lms, records={"records": records}):
            pass
    return night(folder, settings, lms=last[0], records={"records": last[1]})


@pytest.fixture(scope="module")
def registered(tmp_path_factory):
    first = [row for name in NAMES for row in roll(f"{name}-24S1", 0)]
    second = [row for name in ("RESET", "SAME") for row in roll(f"{name}-24S2", 145, ["a", "e"])]
    with followed(tmp_path_factory.mktemp("registered"), BOTH, [first, [], second]) as ctx:
        yield ctx


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    with followed(tmp_path_factory.mktemp("alone"), FEED, [[], [], []]) as ctx:
        yield ctx


def test_every_offering_keeps_its_id_and_dates(registered):
    assert calendars(registered) == {f"{name}-24S1": S1 for name in NAMES} | {
        "PUTOFF-24S1": (2, 118),
        "RESET-24S2": S2,
        "SAME-24S2": S2,
    }


@pytest.mark.parametrize(
    ("name", "days"),
    [(name, [3, 20]) for name in ("OLD", "RESET", "SAME", "COPY", "TYPO", "PUTOFF", "SHELL")]
    + [(name, [3, 20, 40]) for name in ("RESTORE", "EMPTY", "RETITLED")],
)
def test_an_offering_keeps_its_activity(registered, name, days):
    assert active_days(registered, f"{name}-24S1") == dict.fromkeys(CLASS, days)


@pytest.mark.parametrize("name", ["RESTORE", "EMPTY", "COPY"])
def test_restored_work_counts_once(registered, name):
    assert work(registered, f"{name}-24S1") == [(10, ["a", "b"]), (35, ["c"])]


def test_a_reset_parts_two_terms_of_a_student_who_repeats(registered):
    assert work(registered, "RESET-24S1") == [(10, ["a", "b"]), (35, ["a"])]
    assert work(registered, "RESET-24S2") == [(157, ["e"]), (None, [])]
    assert active_days(registered, "RESET-24S2") == {"a": [145, 160], "e": [160]}
    assert rows(registered, "SELECT course_id, score FROM marks") == [("RESET-24S1", 0.8)]


@pytest.mark.thorough
def test_with_no_registrar_an_offering_keeps_the_code_that_it_began_with(alone):
    expected = {f"{name}-24S1": S1 for name in NAMES if name != "TYPO"} | {
        "Tpyo": S1,
        "PUTOFF-24S1": (2, 118),
        "COPY-24S1 copy 1": S1,
        "RESET-24S2": S2,
        f"SAME-24S1#{day(S2[0])}": S2,
    }
    assert calendars(alone) == expected


@pytest.mark.thorough
def test_with_no_registrar_the_roll_follows_a_reset_and_a_restore(alone):
    assert enrolled(alone, "RESET-24S1", 200) == CLASS
    assert enrolled(alone, "RESET-24S2", 160) == ["a", "e"]
    assert rows(
        alone, "SELECT course_id, student_id FROM enrolments WHERE state <> 'enrolled'"
    ) == [("RESTORE-24S1", "d")]
    assert work(alone, "RESTORE-24S1") == [(10, ["a", "b"]), (35, ["c"])]


@pytest.mark.thorough
def test_what_happened_before_the_first_read_is_found_from_who_worked_where(tmp_path):
    codes = {"1": "OLD-24S1_old", "2": "KEPT-24S1", "3": "MOVED-24S1 (broken)", "4": "Common room"}
    lms = {
        "lms_courses": [
            *(course(*each) for each in codes.items()),
            course("5", "RESET-24S2", S2),
            course("6", "MOVED-24S1"),
            course("7", "GONE-24S1_old"),
            course("8", "GONE-24S1"),
        ],
        "lms_users": accounts(CLASS),
        "events": [
            *(row for place in "123457" for row in visits(place, 3)),
            *visits("6", 40),
            *visits("8", 40),
            *visits("5", 160),
        ],
    }
    modules = ["OLD", "KEPT", "MOVED", "RESET", "GONE", "THESIS"]
    records = [row for name in modules for row in roll(f"{name}-24S1", 160)]
    records += roll("RESET-24S2", 160, ["a"])
    with night(tmp_path, BOTH, lms=lms, records={"records": records}) as ctx:
        found = {name: active_days(ctx, name).get("a") for name in calendars(ctx)}
        assert found == {
            "OLD-24S1": [3],
            "KEPT-24S1": [3],
            "MOVED-24S1": [3, 40],
            "GONE-24S1": [3, 40],
            "RESET-24S1": [3],
            "RESET-24S2": [160],
        }
        assert calendars(ctx)["RESET-24S1"] == S1


@pytest.mark.thorough
def test_running_courses_are_recoded_dropped_and_deleted(tmp_path):
    names = ["RECODED", "RENAMED", "DROPPED", "EARLY", "DONE", "X", "Y", "Z", "W"]
    terms = {"EARLY": S2, "DONE": (0, 25)}
    classes = {name: [f"{name}{n}" for n in range(3)] for name in names} | {"RECODED": CLASS}
    places = {name: course(name, f"{name}-24S1", terms.get(name, S1)) for name in names}
    lms = {
        "lms_courses": list(places.values()),
        "lms_users": accounts(CLASS),
        "events": visits("RECODED", 3, 20),
    }
    first = [row for name in names for row in roll(f"{name}-24S1", 0, classes[name])]
    first += roll("RECODED-24S1", 15, CLASS[:3]) + roll("RECODED-24S1", 15, "d", state="withdrawn")
    with night(tmp_path, BOTH, lms=lms, records={"records": first}):
        pass

    codes = {"RECODED": "NEW", "RENAMED": "OTHER", "DONE": "DONE2"} | {n: n for n in "XYZW"}
    second = [
        row | ({"state": "withdrawn"} if row["student_id"] in "cd" else {})
        for name, code in codes.items()
        for row in roll(f"{code}-24S1", 30, classes[name], passed=name == "DONE" or None)
    ]
    del places["W"]
    places["RENAMED"] = course("RENAMED", "OTHER-24S1")
    lms = {"lms_courses": list(places.values()), "events": visits("RECODED", 30)}
    lms["events"].append(click(9, 30, "W", event_name="course_deleted"))
    untouched = ["X-24S1", "Y-24S1", "Z-24S1"]
    with night(tmp_path, BOTH, lms=lms, records={"records": second}) as ctx:
        assert counts(ctx, "course_").keys() == {"course_recoded", "course_cancelled"}
        scored, held = scored_and_held(ctx, 30)
        assert scored == ["NEW-24S1", "OTHER-24S1", *untouched]
        assert list(held) == ["DROPPED-24S1", "W-24S1"]
        assert 'cancelled = ["DROPPED-24S1"]' in held["DROPPED-24S1"]
        before = ["DROPPED-24S1", "RECODED-24S1", "RENAMED-24S1", "W-24S1", *untouched]
        assert scored_and_held(ctx, 29) == (before, {})
        assert scored_and_held(ctx, 150) == ([], {})

        assert enrolled(ctx, "RECODED-24S1", 29) == ["a", "b", "c"]
        assert enrolled(ctx, "NEW-24S1", 30) == ["a", "b"]
        assert active_days(ctx, "NEW-24S1")["a"] == [3, 20, 30]
        assert rows(
            ctx,
            "SELECT withdrawn_on FROM enrolments WHERE (course_id, student_id) = ('NEW-24S1', 'd')",
        ) == [(day(15),)]
        assert rows(ctx, "SELECT DISTINCT course_id FROM enrolments WHERE passed") == [
            ("DONE-24S1",)
        ]

    with night(tmp_path, BOTH + '[matching]\ncancelled = ["dropped-24s1", "W-24S1"]\n') as ctx:
        assert scored_and_held(ctx, 30) == (scored, {})
        assert enrolled(ctx, "DROPPED-24S1", 29) == classes["DROPPED"]
        assert enrolled(ctx, "DROPPED-24S1", 30) == []


@pytest.mark.thorough
def test_a_course_that_leaves_the_extract_once_its_results_are_out_is_not_held(tmp_path):
    lms = {
        "lms_courses": [course("2", "MATH-24S1"), course("3", "PHYS-24S1")],
        "lms_users": accounts(CLASS),
        "events": visits("2", 3) + visits("3", 3),
    }
    records = [*roll("MATH-24S1", 80), *roll("MATH-24S1", 90, passed=True)]
    records += [row for extract in (80, 90, 100) for row in roll("PHYS-24S1", extract)]
    with night(tmp_path, BOTH, lms=lms, records={"records": records}) as ctx:
        assert rows(ctx, "SELECT course_id FROM holds") == [("MATH-24S1",)]
        assert scored_and_held(ctx, 101) == (["MATH-24S1", "PHYS-24S1"], {})
        assert counts(ctx, "early_results") == {}
        scored_and_held(ctx, 90)
        assert [f.course_id for f in ctx.findings if f.check_name == "early_results"] == [
            "MATH-24S1"
        ]
