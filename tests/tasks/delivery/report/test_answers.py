"""The five sentences, on figures whose right reading is plain."""

import polars as pl
import pytest

from stillhere.tasks.delivery.report.evidence import answers
from stillhere.tasks.models.risk.metrics import share

NO_RULES = pl.DataFrame(schema={"in_use": pl.Boolean})


def bands(observed=0.7, students=200, predicted=0.69):
    rows = [(0.1, 3 * students, *share(0.3 * students, 3 * students))]
    rows.append((predicted, students, *share(observed * students, students)))
    return pl.DataFrame(rows, ["predicted", "students", "observed", "low", "high"], orient="row")


def shares(names, *rows):
    """Each row ends with a count and what it is out of."""
    figures = [(*labels, *share(count, of)) for *labels, count, of in rows]
    return pl.DataFrame(figures, [*names, "value", "low", "high"], orient="row")


@pytest.mark.parametrize(
    ("ours", "verdict"),
    [
        (78, "the rule did better, by a margin that may be chance"),
        (50, "the rule did clearly better"),
        (80, "the rule did as well"),
        (97, "stillhere did clearly better"),
    ],
)
def test_the_score_is_set_against_the_base_rate_and_the_best_simple_rule(ours, verdict):
    counts = {"p_fail": ours, "clicks": 60, "missed_work": 80, "forest": 99}
    overall = shares(
        ["scorer", "metric"], *((name, "precision_top_10", n, 100) for name, n in counts.items())
    )
    assert answers.how_often_right(overall, bands(), NO_RULES, "out of time") == (
        f"In past courses, {ours}% of the tenth of students put most at risk did not pass, against "
        f"25% of all students and 80% for the best simple rule (“Missed work”), so {verdict}."
    )
    assert "flatter" in answers.how_often_right(overall, bands(), NO_RULES, "cross-validated")


def test_replayed_lists_answer_for_the_list_itself():
    overall = shares(["scorer", "metric"], ("p_fail", "precision_top_10", 9, 10))
    rules = pl.DataFrame(
        [
            ("ours", True, 0.7, 900, 61.0),
            ("A", False, 0.6, 900, 50.0),
            ("B", False, 0.95, 900, 5.0),
        ],
        ["rule", "in_use", "failing_share", "students", "in_time_per_100"],
        orient="row",
    )
    answer = answers.how_often_right(overall, bands(), rules, "out of time")
    for words in ("70% of the list's places", "95% for", "clearly better", "reached 61", "rule 5."):
        assert words in answer


def test_the_missed_are_those_not_caught():
    caught = [("p_fail", "recall_flagged", 65, 100), ("p_fail", "recall_top_10", 30, 100)]
    answer = answers.how_many_missed(shares(["scorer", "metric"], *caught), 0.5)
    assert answer.startswith("It missed 35% (probably 26–45%) of the students who did not pass")
    assert "70% of them were outside the riskiest tenth" in answer


@pytest.mark.parametrize(
    ("band", "words"),
    [
        ({}, "means about 70%"),
        ({"observed": 0.85}, "understates"),
        ({"observed": 0.5}, "overstates"),
        ({"observed": 0.5, "students": 10}, "too small to be sure"),
        ({"predicted": 0.3}, "Too few students"),
    ],
)
def test_whether_70_means_70(band, words):
    assert words in answers.whether_calibrated(bands(**band))


@pytest.mark.parametrize(
    ("missed", "groups", "words"),
    [
        (60, 1, "is served worse"),
        (35, 1, "may be chance"),
        (45, 1, "is served"),
        (45, 9, "chance."),
    ],
)
def test_a_gap_must_be_wider_to_count_among_many_groups(missed, groups, words):
    others = [("region", f"R{n}", "miss_rate", 30, 100) for n in range(groups)]
    audit = shares(
        ["attribute", "group_name", "metric"], *others, ("region", "Far", "miss_rate", missed, 100)
    )
    answer = answers.who_is_served_worse(audit)
    assert words in answer
    assert f"{missed}% of those who did not pass in the group “Far” and 30%" in answer
