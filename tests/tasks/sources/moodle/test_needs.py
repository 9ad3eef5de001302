"""Which absent columns stop work from being reported as missed."""

import pytest

from stillhere.tasks.sources.moodle import needs
from stillhere.tasks.sources.moodle.tables import NAMES

OLDER = {"quiz": ["duedate"], "quiz_overrides": ["duedate"], "groups": ["participation"]}


@pytest.mark.parametrize(
    ("lacking", "withheld", "asked"),
    [
        ({}, [], None),
        ({}, [("quiz", "duedate")], "mdl_quiz (duedate), mdl_quiz_overrides (duedate)"),
        ({}, [("groups", "participation")], "mdl_groups (participation)"),
        ({"quiz": []}, [], "mdl_quiz_overrides (duedate)"),
        (
            {"assign_user_flags": ["extensionduedate"]},
            [],
            "mdl_assign_user_flags (extensionduedate)",
        ),
        ({"assign_overrides": ["duedate"]}, [], "mdl_assign_overrides (duedate)"),
    ],
)
def test_a_column_that_changes_deadlines_is_asked_for_if_the_site_has_it(lacking, withheld, asked):
    given = needs.Given(NAMES, OLDER | lacking, withheld)
    assert (given.meets(needs.QUIZZES) and given.meets(needs.ASSIGNMENTS)) == (not asked)
    if asked:
        assert f"shows: {asked}. Until then, no " in given.warning("mdl_").message
    else:
        assert given.warning("mdl_") is None
