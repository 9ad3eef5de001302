"""Access restrictions, in the JSON that Moodle's form writes."""

import json

import polars as pl
import pytest

from stillhere.tasks.sources.moodle.access import access

START, DUE = 100, 200
# Each group's groupings, and when each member joined. Nobody else is in any group.
GROUPS = {1: ([7], {"ann": 10, "both": 10}), 2: ([7], {"bob": 10, "both": 30}), 3: ([], {"cy": 10})}
EVERYONE = {"ann", "bob", "both", "cy", "loner"}
MARK = {"type": "grade", "id": 4, "min": 50}


def tree(op, *children):
    return {"op": op, "c": list(children)}


def group(number):
    return {"type": "group", "id": number}


def date(direction, time):
    return {"type": "date", "d": direction, "t": time}


def worked_out(*trees, is_hidden=False):
    piece = {
        "lms_course_id": "2",
        "assessment_id": "assign:1",
        "is_hidden": is_hidden,
        "trees": [each if isinstance(each, str) else json.dumps(each) for each in trees],
        "groupingid": 7,
        "course_start": START,
        "class_deadline": DUE,
    }
    groups = [
        {
            "groupid": number,
            "lms_course_id": "2",
            "groupings": groupings,
            "members": [{"userid": user, "joined_at": time} for user, time in members.items()],
        }
        for number, (groupings, members) in GROUPS.items()
    ]
    rows = access({"restrictions": pl.DataFrame([piece]), "group_lists": pl.DataFrame(groups)})
    return {user: (allowed, since) for _, user, allowed, since in rows.rows()}


@pytest.mark.parametrize(
    ("trees", "expected"),
    [
        ([tree("&")], EVERYONE),
        ([tree("&", group(1))], {"ann", "both"}),
        ([tree("&", group(1), group(2))], {"both"}),
        ([tree("|", group(1), group(3))], {"ann", "both", "cy"}),
        ([tree("!&", group(1), group(2))], EVERYONE - {"both"}),
        ([tree("!|", group(1), group(2))], {"cy", "loner"}),
        ([tree("&", group(1), tree("!&", group(2)))], {"ann"}),
        ([tree("&", group(1)), tree("&", group(2))], {"both"}),
        ([tree("&", {"type": "group"})], EVERYONE - {"loner"}),
        ([tree("&", group(99))], set()),
        ([tree("&", {"type": "grouping", "id": 7})], {"ann", "bob", "both"}),
        ([tree("&", {"type": "grouping", "activity": True})], {"ann", "bob", "both"}),
        ([tree("&", date(">=", 150), date("<", 160))], EVERYONE),
        ([tree("&", date(">=", 250))], set()),
        ([tree("|", date("<", 50), group(3))], {"cy"}),
        ([tree("&", MARK)], set()),
        ([tree("!&", MARK)], set()),
        ([tree("&", MARK, group(1))], set()),
        ([tree("|", MARK, group(1))], {"ann", "both"}),
        (['{"op": "&", "c": ['], set()),
        (["[]"], set()),
        ([tree("?", group(1))], set()),
    ],
)
def test_work_is_open_only_to_those_whom_its_restrictions_surely_admit(trees, expected):
    found = worked_out(*trees)
    assert {user for user in EVERYONE if found.get(user, found[None])[0]} == expected


def test_access_dates_from_the_group_that_gave_it():
    assert worked_out(tree("|", group(1), group(2)))["both"] == (True, 10)
    assert worked_out(tree("&", group(1), group(2)))["both"] == (True, 30)


def test_hidden_work_is_open_to_nobody():
    assert worked_out(tree("&", group(1)), is_hidden=True) == {None: (False, None)}
