"""The answers to "Can I trust this?", from the site's own test. `evaluate` prints them too."""

from dataclasses import dataclass
from datetime import date
from itertools import permutations
from math import hypot
from statistics import NormalDist
from typing import Any

import polars as pl
from polars import col

from stillhere.tasks.base.findings import name_some
from stillhere.tasks.delivery.report.pages import between, counted, day, percent, series
from stillhere.tasks.delivery.report.status import Status
from stillhere.tasks.models.risk.metrics import Estimate
from stillhere.tasks.scoring.metrics.fairness import SMALLEST_GROUP
from stillhere.tasks.scoring.metrics.scorers import LABELS, P_FAIL, SIMPLE_RULES
from stillhere.tasks.scoring.risk.training import OUT_OF_TIME

ASKED_OF = 0.7
# A large test finds every gap. A chance that is out by less than this is still about right.
_ABOUT = 0.05
# Groups are served alike once a gap this wide in their shares of missed students is ruled out.
_ALIKE = 0.1
# An interval this wide settles nothing.
_WIDE = 0.3
_SIGNIFICANCE = 0.05
_NO_TEST = "is not yet known here, as no finished course has been tested."

_Row = dict[str, Any]


@dataclass(frozen=True)
class Tested:
    """One test's rows of model_metrics, model_calibration, fairness_audit and outreach_rules."""

    metrics: pl.DataFrame
    bands: pl.DataFrame
    audit: pl.DataFrame
    rules: pl.DataFrame
    # The point in a course at which a model's own test was made. None for a replay of every week.
    progress: float | None

    def figure(self, metric: str, scorer: str = P_FAIL.name) -> _Row | None:
        rows = self.metrics.filter(col("week").is_null(), scorer=scorer, metric=metric)
        return next(rows.iter_rows(named=True), None)

    @property
    def share_assumed(self) -> float:
        """Of the scores, those that were made before any results were known."""
        return float(row["value"]) if (row := self.figure("share_assumed")) else 0


def on_the_scores(tested: Tested) -> list[str]:
    return [
        " ".join(filter(None, [how_often_right(tested), whom_the_list_reached(tested.rules)])),
        how_many_missed(tested),
        whether_calibrated(tested),
        who_is_served_worse(tested.audit),
    ]


def how_often_right(tested: Tested) -> str:
    """The riskiest tenth, against all students and against the best rule that needs no model."""
    if not (ours := tested.figure("precision_top_10")):
        return f"How often the scores are right {_NO_TEST}"
    rules = filter(None, (tested.figure("precision_top_10", rule) for rule in SIMPLE_RULES))
    verdict, others = "", []
    if everyone := tested.figure("share_failed"):
        others.append(f"{percent(everyone['value'])} of all who were still enrolled")
    if best := max(rules, key=lambda rule: rule["value"], default=None):
        verdict = f"{_verdict(_estimate(ours), _estimate(best))} "
        others.append(f"{percent(best['value'])} for that rule (“{LABELS[best['scorer']]}”)")
    when = (
        "Week by week in past courses"
        if tested.progress is None
        else f"In past courses, {percent(tested.progress)} of the way through"
    )
    words = (
        f"{verdict}{when}, {percent(ours['value'])} of the tenth that stillhere put most at risk "
        f"did not pass{', against ' + series(others) if others else ''}."
    )
    if ours["validation"] != OUT_OF_TIME:
        words += " These answers flatter, as the test was on classmates of those it learned from."
    return words


def whom_the_list_reached(rules: pl.DataFrame) -> str | None:
    """Rules fill different numbers of places, so both the places and the students are given."""
    if not (ours := next(rules.filter("in_use", col("places") > 0).iter_rows(named=True), None)):
        return None
    words = (
        f"In a replay of one term, the weekly list filled {counted(ours['places'], 'place')}, "
        f"{percent(ours['failing_share'])} of them with a student who did not pass, and reached "
        f"{ours['in_time']:,} such students while they were still active."
    )
    simple = rules.filter(~col("uses_score"), col("places") > 0).sort("in_time", descending=True)
    if best := next(simple.iter_rows(named=True), None):
        words += (
            f" A list that needs no score (“{best['rule']}”) filled {best['places']:,} and reached "
            f"{best['in_time']:,}."
        )
    return words


def how_many_missed(tested: Tested) -> str:
    """By rank, as a list is made. A share under some chance would rest on the level too."""
    tenth, fifth = tested.figure("recall_top_10"), tested.figure("recall_top_20")
    if not (tenth and fifth):
        return f"How many failing students it misses {_NO_TEST}"
    when = "in an average week" if tested.progress is None else "at that point"
    return (
        f"Of those who did not pass, {percent(1 - tenth['value'])}"
        f"{_probably(1 - tenth['high'], 1 - tenth['low'])} were outside the riskiest tenth {when}, "
        f"and {percent(1 - fifth['value'])} outside the riskiest fifth. So a student who is not "
        "listed may still need help."
    )


def whether_calibrated(tested: Tested) -> str:
    """The band nearest to 70%, and the one that is furthest out if that is another."""
    unknown = f"Whether {percent(ASKED_OF)} means {percent(ASKED_OF)}"
    if tested.share_assumed == 1:
        return (
            f"{unknown} is not yet known here: the replayed courses ran before any results were "
            "known, so their chances rested on an assumed pass rate."
        )
    if not (bands := tested.bands.to_dicts()):
        return f"{unknown} is not yet known here, as too few students have been tested."
    near = min(bands, key=lambda band: abs(band["predicted"] - ASKED_OF))
    said = percent(near["predicted"])
    if _error(near):
        verdict = _misstates(near)
    elif near["high"] - near["low"] > _WIDE:
        verdict = f"may mean {said}, but the test is too small to be sure"
    else:
        verdict = f"means about {said}"
        if abs(near["observed"] - near["predicted"]) >= _ABOUT:
            verdict += ", within what chance allows"
    words = (
        f"A risk of {said} {verdict}: of {counted(near['students'], 'enrolment')} given that on "
        f"average, {percent(near['observed'])}{_probably(near['low'], near['high'])} did not pass."
    )
    worst = max(bands, key=_error)
    if _error(worst) > _error(near):
        words += (
            f" {'And' if _error(near) else 'But'} a risk of {percent(worst['predicted'])} "
            f"{_misstates(worst)}: {percent(worst['observed'])} did not pass."
        )
    return words


def who_is_served_worse(audit: pl.DataFrame) -> str:
    """Finding no gap is good news only if the test could have found one, in every group."""
    rows = audit.to_dicts()
    missed = [row for row in rows if row["metric"] == "miss_rate"]
    pairs = [(a, b) for a, b in permutations(missed, 2) if a["attribute"] == b["attribute"]]
    if not pairs:
        return (
            "Whether any group is served worse is not yet known: that takes a test, attributes "
            f"under [audit], and two groups with at least {SMALLEST_GROUP} students each who did "
            "not pass."
        )
    compared = {_group(row) for row, _ in pairs}
    left_out = [group for group in dict.fromkeys(map(_group, rows)) if group not in compared]
    untested = f" Too few did not pass to compare {series(left_out)}." if left_out else ""
    worse, better = max(pairs, key=lambda pair: _z(*map(_estimate, pair)))
    gap = (
        f"by {worse['attribute']}, it did not flag {percent(worse['value'])} of those who did not "
        f"pass in the group “{worse['group_name']}” and {percent(better['value'])} in "
        f"“{better['group_name']}”"
    )
    if _is_clear(_estimate(worse), _estimate(better), comparisons=len(pairs) // 2):
        return (
            f"At least one group is served worse: {gap}, which is more than chance explains."
            f"{untested}"
        )
    widest = max(
        a["value"] - b["value"] + hypot(a["high"] - a["value"], b["value"] - b["low"])
        for a, b in pairs
    )
    if widest > _ALIKE or left_out:
        return (
            f"It is too soon to say whether any group is served worse. The clearest gap may be "
            f"chance: {gap}. But the test cannot rule out a gap of {100 * widest:.0f} points."
            f"{untested}"
        )
    attributes = series(dict.fromkeys(row["attribute"] for row in missed))
    return (
        f"By {attributes}, no group of {SMALLEST_GROUP} people or more is served much worse: the "
        f"shares of failing students that it did not flag are within {100 * _ALIKE:.0f} points."
    )


def what_is_wrong(status: Status, as_of: date, unscored_enrolments: int) -> str:
    faults = [
        f"{name_some(courses)} {'has' if len(courses) == 1 else 'have'} {fault}"
        for courses, fault in [
            (status.unscored, "no scores"),
            (status.held.keys(), "only old scores, while data are awaited"),
            (status.stale.keys() - status.held.keys(), "scores from a source that is late"),
        ]
        if courses
    ]
    if status.last_run < as_of:
        faults.insert(0, f"nothing has been run since {day(status.last_run)}")
    if unscored_enrolments:
        have = "has" if unscored_enrolments == 1 else "have"
        faults.append(f"{counted(unscored_enrolments, 'enrolment')} in all {have} no score")
    if status.problems:
        faults.append(f"the checks found {counted(len(status.problems), 'problem')}, listed below")
    if not faults:
        return (
            "The checks found nothing wrong with the data, but they cannot see work done offline."
        )
    return f"In the data, {'; '.join(faults)}."


def _estimate(row: _Row) -> Estimate:
    return Estimate(row["value"], row["low"], row["high"])


def _group(row: _Row) -> str:
    return f"“{row['group_name']}” ({row['attribute']})"


def _probably(low: float, high: float) -> str:
    return f" (probably {span})" if (span := between(low, high)) else ""


def _error(band: _Row) -> float:
    """How far out a band's chances were, or 0 if that is small or may be chance."""
    gap = float(abs(band["observed"] - band["predicted"]))
    return 0 if gap < _ABOUT or band["low"] <= band["predicted"] <= band["high"] else gap


def _misstates(band: _Row) -> str:
    return f"{'understates' if band['predicted'] < band['observed'] else 'overstates'} the danger"


def _verdict(ours: Estimate, rule: Estimate) -> str:
    opening = "At picking out students who would not pass, stillhere did"
    if percent(ours.value) == percent(rule.value):
        return f"{opening} as well as the best simple rule."
    side = "better" if ours.value > rule.value else "worse"
    if _is_clear(ours, rule) or _is_clear(rule, ours):
        return f"{opening} clearly {side} than the best simple rule."
    return f"{opening} {side} than the best simple rule, by a margin that may be chance."


def _z(higher: Estimate, lower: Estimate) -> float:
    """The gap in standard errors, from the sides of the two 95% intervals that face each other."""
    if higher.low is None or lower.high is None:
        return 0
    reach = hypot(higher.value - higher.low, lower.high - lower.value)
    return (higher.value - lower.value) / max(reach, 1e-9) * NormalDist().inv_cdf(0.975)


def _is_clear(higher: Estimate, lower: Estimate, comparisons: int = 1) -> bool:
    """Among many comparisons some gap is always wide, so each must be surer (Bonferroni)."""
    return _z(higher, lower) > NormalDist().inv_cdf(1 - _SIGNIFICANCE / 2 / comparisons)
