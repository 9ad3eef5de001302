"""The answers to "Can I trust this?", on figures whose right reading is plain."""

import polars as pl
import pytest

from stillhere.tasks.delivery.report import evidence
from stillhere.tasks.delivery.report.evidence import answers
from stillhere.tasks.models.risk.metrics import share

NOTHING = pl.DataFrame()


def shares(names, *rows):
    """Each row ends with a count and what it is out of."""
    figures = [(*labels, *share(count, of), of) for *labels, count, of in rows]
    return pl.DataFrame(figures, [*names, "value", "low", "high", "students"], orient="row")


def a_test(*figures, bands=(), validation="out of time", progress=None):
    """A band is what was predicted, how many failed, and how many it has."""
    metrics = shares(["scorer", "metric"], ("p_fail", "share_failed", 25, 100), *figures)
    metrics = metrics.with_columns(week=None, validation=pl.lit(validation))
    bands = shares(["predicted"], *bands).rename({"value": "observed"})
    return evidence.Tested(metrics, bands, NOTHING, NOTHING, progress)


@pytest.mark.parametrize(
    ("ours", "verdict"),
    [
        (78, "worse than the best simple rule, by a margin that may be chance"),
        (50, "clearly worse than the best simple rule"),
        (80, "as well as the best simple rule"),
        (97, "clearly better than the best simple rule"),
    ],
)
def test_the_score_is_set_against_everyone_and_the_best_rule_that_needs_no_model(ours, verdict):
    counts = {"p_fail": ours, "clicks": 60, "missed_work": 80, "forest": 99, "p_alive": 99}
    tenths = [(name, "precision_top_10", n, 100) for name, n in counts.items()]
    assert answers.how_often_right(a_test(*tenths, progress=0.4)) == (
        f"At picking out students who would not pass, stillhere did {verdict}. In past courses, "
        f"40% of the way through, {ours}% of the tenth that stillhere put most at risk did not "
        "pass, against 25% of all who were still enrolled and 80% for that rule (“Missed work”)."
    )
    assert "flatter" in answers.how_often_right(a_test(*tenths, validation="cross-validated"))


def test_the_list_is_set_against_one_with_no_score_in_students_as_well_as_places():
    rules = pl.DataFrame(
        [
            ("ours", True, True, 186, 0.58, 95),
            ("Highest p_fail", False, True, 300, 0.89, 200),
            ("Silence", False, False, 300, 0.4, 120),
        ],
        ["rule", "in_use", "uses_score", "places", "failing_share", "in_time"],
        orient="row",
    )
    assert answers.whom_the_list_reached(rules) == (
        "In a replay of one term, the weekly list filled 186 places, 58% of them with a student "
        "who did not pass, and reached 95 such students while they were still active. A list that "
        "needs no score (“Silence”) filled 300 and reached 120."
    )


def test_the_missed_are_those_not_caught():
    caught = [("p_fail", "recall_top_10", 30, 100), ("p_fail", "recall_top_20", 55, 100)]
    assert answers.how_many_missed(a_test(*caught)).startswith(
        "Of those who did not pass, 70% (probably 60–78%) were outside the riskiest tenth in an "
        "average week, and 45% outside the riskiest fifth."
    )


@pytest.mark.parametrize(
    ("bands", "words"),
    [
        ([(0.1, 60, 600), (0.69, 140, 200)], "A risk of 69% means about 69%: of 200 enrolments"),
        ([(0.7, 170, 200)], "A risk of 70% understates"),
        ([(0.7, 100, 200)], "A risk of 70% overstates"),
        ([(0.7, 38, 50)], "about 70%, within what chance allows"),
        ([(0.7, 72_000, 100_000)], "means about 70%"),
        ([(0.7, 5, 10)], "too small to be sure"),
        ([(0.1, 20, 200), (0.3, 60, 200)], "A risk of 30% means about 30%"),
        ([(0.1, 60, 200), (0.7, 140, 200)], "But a risk of 10% understates the danger: 30%"),
    ],
)
def test_whether_a_chance_means_what_it_says(bands, words):
    assert words in answers.whether_calibrated(a_test(bands=bands))


def test_an_assumed_pass_rate_that_was_wrong_is_no_verdict_on_the_chances():
    tested = a_test(("p_fail", "share_assumed", 200, 200), bands=[(0.7, 20, 200)])
    assert "is not yet known" in answers.whether_calibrated(tested)


def audit(*groups):
    return shares(["attribute", "group_name", "metric"], *(("region", *row) for row in groups))


@pytest.mark.parametrize(
    ("missed", "groups", "words"),
    [
        (60, 1, "At least one group is served worse"),
        (35, 1, "too soon to say"),
        (45, 1, "At least one group is served worse"),
        (45, 9, "too soon to say"),
    ],
)
def test_a_gap_must_be_wider_to_count_among_many_groups(missed, groups, words):
    others = [(f"R{n}", "miss_rate", 30, 100) for n in range(groups)]
    answer = answers.who_is_served_worse(audit(*others, ("Far", "miss_rate", missed, 100)))
    assert words in answer
    assert f"{missed}% of those who did not pass in the group “Far” and 30%" in answer


def test_groups_are_served_alike_only_if_a_gap_would_have_shown_in_each():
    large = [(name, "miss_rate", 600, 2000) for name in "AB"]
    assert "is served much worse" in answers.who_is_served_worse(audit(*large))
    small = answers.who_is_served_worse(audit(*large, ("C", "miss_rate", 3, 10)))
    # Wilson's interval for 3 of 10 ends at 60%.
    assert "too soon to say" in small and "cannot rule out a gap of 30 points" in small
    unseen = answers.who_is_served_worse(audit(*large, ("C", "share_flagged", 3, 40)))
    assert "too soon to say" in unseen and unseen.endswith("to compare “C” (region).")
    assert "not yet known" in answers.who_is_served_worse(audit(large[0]))
