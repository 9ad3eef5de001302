"""Lists and contacts follow a person through a new id, and an enrolment through a new code."""

from dataclasses import replace

import polars as pl
import pytest

from stillhere.tasks import outreach
from stillhere.tasks.features.snapshots import running
from stillhere.tasks.outreach.trial import held_out
from support.campus import accounts, course, night, roll, visits
from support.outreach import SUNDAY, after, listed, score
from support.project import rows
from support.scripted import FEED, REGISTRAR, day

pytestmark = pytest.mark.thorough

SETTINGS = FEED + REGISTRAR + '[outreach]\ncapacity = 1\ncontacts = "contacts.csv"\n'
RISKS = [0.9, 0.8, 0.7, 0.6, 0.5]


def week(ctx, as_of, students):
    [course_id] = running(ctx.db, as_of)["course_id"]
    score(ctx, as_of, {(s, course_id): risk for s, risk in zip(students, RISKS, strict=True)})
    outreach.update(ctx, as_of)
    return listed(ctx, as_of)


def arms(ctx, students):
    trial = ctx.settings.outreach.model_copy(update={"holdout_share": 0.5})
    settings = ctx.settings.model_copy(update={"outreach": trial})
    return held_out(replace(ctx, settings=settings), pl.Series(students)).to_list()


def test_nobody_is_listed_again_or_loses_a_request_under_a_new_id(tmp_path):
    (tmp_path / "contacts.csv").write_text(
        "student_id,contacted_on,outcome\nb,2024-03-20,do not contact\nc,2024-03-20,reached\n"
        "a,2024-03-25,reached\n"
    )
    old, new = list("abcde"), [f"{student}2" for student in "abcde"]
    lms = {"lms_courses": [course("7", "MATH-24S1")], "events": visits("7", 33)}
    first = {"records": roll("MATH-24S1", 0, old)}
    with night(tmp_path, SETTINGS, lms=lms | {"lms_users": accounts(old)}, records=first) as ctx:
        assert week(ctx, SUNDAY, old) == ["a"]
        drawn = arms(ctx, old)

    lms = {"lms_users": accounts(new), "events": visits("7", 40)}
    second = {"records": roll("MATH-24S1", 36, new)}
    with night(tmp_path, SETTINGS, lms=lms, records=second) as ctx:
        assert week(ctx, after(7), new) == ["d2"]
        assert arms(ctx, new) == drawn
        assert not [finding for finding in ctx.findings if finding.check_name == "contacts"]

    third = roll("MATHS-24S1", 43, new[1:])
    third += roll("MATHS-24S1", 43, new[:1], state="withdrawn", withdrawn_on=day(42))
    with night(tmp_path, SETTINGS, records={"records": third}) as ctx:
        score(ctx, after(14), {("e2", "MATHS-24S1"): 0.5})
        outreach.update(ctx, after(14))
        marked = (
            "SELECT student_id, course_id, withdrawn_on FROM published.outreach_list ORDER BY as_of"
        )
        assert rows(ctx, marked) == [
            ("a", "MATH-24S1", day(42)),
            ("d2", "MATH-24S1", None),
            ("e2", "MATHS-24S1", None),
        ]
