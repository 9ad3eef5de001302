from datetime import timedelta

import pytest

from support import blank
from support.published import DAY, add_night, add_run


@pytest.fixture
def db():
    with blank.in_memory() as db:
        yield db


def latest(db, columns):
    query = f"SELECT DISTINCT course_id, {columns} FROM published.latest_scores ORDER BY ALL"
    return db.connection.execute(query).fetchall()


def test_a_held_course_stays_at_its_last_good_date(db):
    add_night(db, 0)
    add_night(db, 3, courses=["MATH101"])
    assert latest(db, "as_of, days_stale") == [
        ("MATH101", DAY + timedelta(3), 0),
        ("STAT101", DAY, 3),
    ]
    add_run(db, DAY + timedelta(4), "all held", status="held")
    assert latest(db, "days_stale") == [("MATH101", 1), ("STAT101", 4)]


def test_a_replayed_date_and_other_commands_do_not_move_the_view(db):
    add_night(db, 5)
    add_night(db, 1)
    add_run(db, DAY + timedelta(900), "later", command="evaluate")
    assert latest(db, "as_of - days_stale") == [
        (c, DAY + timedelta(5)) for c in ("MATH101", "STAT101")
    ]


def test_a_course_leaves_after_its_last_day(db):
    add_night(db, 0)
    db.connection.execute(
        "UPDATE published.courses SET end_date = ? WHERE course_id = 'STAT101'", [DAY]
    )
    assert len(latest(db, "as_of")) == 2
    add_run(db, DAY + timedelta(1), "next")
    assert latest(db, "as_of") == [("MATH101", DAY)]


def test_a_student_who_has_withdrawn_is_gone_and_a_new_one_has_no_change(db):
    add_night(db, 0, courses=["MATH101"], students=1)
    add_night(db, 6, courses=["MATH101"], students=3)
    add_night(db, 7, courses=["MATH101"], students=2)
    assert latest(db, "student_id, round(p_fail_change, 9)") == [
        ("MATH101", "s0", 0.07),
        ("MATH101", "s1", None),
    ]


@pytest.mark.parametrize(("nights", "compared"), [((0, 2, 4), 2), ((4,), None), ((-4,), None)])
def test_the_change_is_from_the_newest_date_one_to_two_weeks_before(db, nights, compared):
    for night in (*nights, 10):
        add_night(db, night, courses=["MATH101"])
    assert latest(db, "compared_with") == [("MATH101", compared and DAY + timedelta(compared))]
