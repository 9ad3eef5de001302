"""The five sentences that answer "Can I trust this?", from the site's own test."""

from itertools import combinations
from math import hypot
from statistics import NormalDist
from typing import Any

import polars as pl
from polars import col

from stillhere.tasks.base.findings import name_some
from stillhere.tasks.delivery.report.pages import between, counted, percent
from stillhere.tasks.delivery.report.status import Status
from stillhere.tasks.models.risk.metrics import Estimate, share
from stillhere.tasks.scoring.metrics.scorers import LABELS, P_FAIL

SIMPLE_RULES = ("active_days", "clicks", "missed_work", "days_since_active", "p_alive")
ASKED_OF = 0.7
# Bands this close to it are pooled.
_NEAR = 0.2
_SIGNIFICANCE = 0.05
_NO_TEST = "is not yet known here, as no finished course has been tested."


def how_often_right(
    overall: pl.DataFrame, bands: pl.DataFrame, rules: pl.DataFrame, validation: str | None
) -> str:
    """From the replayed weekly lists if there are any, and else from the riskiest tenth."""
    top = overall.filter(metric="precision_top_10")
    if bands.is_empty() or P_FAIL.name not in top["scorer"]:
        return f"How often the list is right {_NO_TEST}"
    in_time = {}
    if rules["in_use"].any():
        subject = "In a replay of a past term, {} of the list's places went to a student who"
        own = rules.filter("in_use")["rule"][0]
        in_time = dict(rules.select("rule", "in_time_per_100").iter_rows())
        found = {
            row["rule"]: share(row["failing_share"] * row["students"], row["students"])
            for row in rules.iter_rows(named=True)
        }
    else:
        subject = "In past courses, {} of the tenth of students put most at risk"
        own, compared = P_FAIL.label, top.filter(col("scorer").is_in([P_FAIL.name, *SIMPLE_RULES]))
        found = {LABELS[row["scorer"]]: _estimate(row) for row in compared.iter_rows(named=True)}
    ours = found.pop(own)
    words = (
        f"{subject.format(percent(ours.value))} did not pass, against "
        f"{percent(_mean(bands, 'observed'))} of all students"
    )
    if best := max(found, key=lambda rule: found[rule].value, default=None):
        words += f" and {percent(found[best].value)} for the best simple rule (“{best}”), "
        words += _verdict(ours, found[best])
    if best in in_time:
        words += (
            f"; for each 100 places, the list reached {in_time[own]:.0f} such students while they "
            f"were still around, and that rule {in_time[best]:.0f}"
        )
    if validation != "out of time":
        words += "; these figures flatter, as the test was on classmates of those it learned from"
    return f"{words}."


def how_many_missed(overall: pl.DataFrame, flag_probability: float) -> str:
    ours = {row["metric"]: row for row in overall.filter(scorer=P_FAIL.name).iter_rows(named=True)}
    if not {"recall_flagged", "recall_top_10"} <= ours.keys():
        return f"How many failing students it misses {_NO_TEST}"
    flagged = _estimate(ours["recall_flagged"])
    span = ""
    if flagged.low is not None and flagged.high is not None:
        span = _probably(1 - flagged.high, 1 - flagged.low)
    return (
        f"It missed {percent(1 - flagged.value)}{span} of the students who did not pass, by giving "
        f"them a risk under {percent(flag_probability)}, and "
        f"{percent(1 - ours['recall_top_10']['value'])} of them were outside the riskiest tenth, "
        "so a student who is not listed may still need help."
    )


def whether_calibrated(bands: pl.DataFrame) -> str:
    asked = percent(ASKED_OF)
    if bands.is_empty():
        return f"Whether {asked} means {asked} {_NO_TEST}"
    distance = (col("predicted") - ASKED_OF).abs()
    near = bands.filter(distance <= distance.min().clip(_NEAR))
    students, said = int(near["students"].sum()), _mean(near, "predicted")
    seen = share(_mean(near, "observed") * students, students)
    low, high = seen.low or 0, seen.high or 1
    if abs(said - ASKED_OF) > _NEAR:
        opening = f"Too few students were given about {asked} to test that figure"
    elif not low <= said <= high:
        opening = f"A risk of {asked} {'understates' if said < low else 'overstates'} the danger"
    elif high - low > 2 * _NEAR:
        opening = f"A risk of {asked} may mean {asked}, but the test is too small to be sure"
    else:
        opening = f"A risk of {asked} means about {asked}, within what chance allows"
    return (
        f"{opening}: of {counted(students, 'student')} given {percent(said)} on average, "
        f"{percent(seen.value)}{_probably(low, high)} did not pass."
    )


def who_is_served_worse(audit: pl.DataFrame) -> str:
    """The two groups of one attribute whose shares of missed students differ most surely."""
    pairs = [
        sorted(pair, key=lambda group: -group["value"])
        for groups in audit.filter(metric="miss_rate").partition_by("attribute")
        for pair in combinations(groups.iter_rows(named=True), 2)
    ]
    if not pairs:
        return (
            "Whether any group is served worse is not yet known: that takes a test, attributes "
            "under [audit], and two groups with at least 10 students each who did not pass."
        )
    worse, better = max(pairs, key=lambda pair: _z(*map(_estimate, pair)))
    gap = (
        f"by {worse['attribute']}, it missed {percent(worse['value'])} of those who did not pass "
        f"in the group “{worse['group_name']}” and {percent(better['value'])} in "
        f"“{better['group_name']}”"
    )
    if _is_clear(_estimate(worse), _estimate(better), comparisons=len(pairs)):
        return f"At least one group is served worse: {gap}, which is more than chance explains."
    return f"No group is clearly served worse: {gap}, and even that difference may be chance."


def what_is_wrong(status: Status, unscored_enrolments: int) -> str:
    faults = [
        f"{name_some(courses)} {'has' if len(courses) == 1 else 'have'} {fault}"
        for courses, fault in [
            (status.unscored, "no scores"),
            (status.held.keys(), "only old scores, while data are awaited"),
            (status.stale.keys() - status.held.keys(), "scores from a source that is late"),
        ]
        if courses
    ]
    if unscored_enrolments:
        faults.append(f"{counted(unscored_enrolments, 'enrolment')} could not be scored")
    if status.problems:
        faults.append(f"the checks found {counted(len(status.problems), 'problem')}, listed below")
    if not faults:
        return (
            "The checks found nothing wrong with the data, but they cannot see work done offline."
        )
    return f"In the data, {'; '.join(faults)}."


def _mean(bands: pl.DataFrame, column: str) -> float:
    return float((bands[column] * bands["students"]).sum()) / float(bands["students"].sum())


def _estimate(row: dict[str, Any]) -> Estimate:
    return Estimate(row["value"], row["low"], row["high"])


def _probably(low: float, high: float) -> str:
    return f" (probably {span})" if (span := between(low, high)) else ""


def _verdict(ours: Estimate, rule: Estimate) -> str:
    if percent(ours.value) == percent(rule.value):
        return "so the rule did as well"
    winner = "stillhere" if ours.value > rule.value else "the rule"
    if _is_clear(ours, rule) or _is_clear(rule, ours):
        return f"so {winner} did clearly better"
    return f"so {winner} did better, by a margin that may be chance"


def _z(higher: Estimate, lower: Estimate) -> float:
    """The gap in standard errors, from the sides of the two 95% intervals that face each other."""
    if higher.low is None or lower.high is None:
        return 0
    reach = hypot(higher.value - higher.low, lower.high - lower.value)
    return (higher.value - lower.value) / max(reach, 1e-9) * NormalDist().inv_cdf(0.975)


def _is_clear(higher: Estimate, lower: Estimate, comparisons: int = 1) -> bool:
    """Among many comparisons some gap is always wide, so each must be surer (Bonferroni)."""
    return _z(higher, lower) > NormalDist().inv_cdf(1 - _SIGNIFICANCE / 2 / comparisons)
