"""Each figure that the evidence and the diagnostics state or draw, against the published tables."""

import io
import re
from contextlib import redirect_stdout
from datetime import date

import polars as pl
import pytest

from stillhere.flows.config import load_settings
from stillhere.flows.evaluate import evaluate_past, print_evaluation
from stillhere.tasks.delivery import report
from stillhere.tasks.scoring.metrics.scorers import LABELS
from support import pages
from support.command import query
from support.oulad import AS_OF
from support.project import copied
from support.risk import in_few_weeks

SIMPLE = ["active_days", "clicks", "missed_work", "average_mark", "days_since_active"]


class Site:
    def __init__(self, folder, version, printed=""):
        self.folder, self.printed = folder, printed
        self.evidence = folder / f"reports/{AS_OF}/evidence.html"
        self.diagnostics = self.evidence.with_name("diagnostics.html")
        self.model = self.rows("SELECT mode(model_version) FROM student_scores").item()
        self.version = version or self.model

    def rows(self, sql):
        return query(self.folder, sql)

    def tested(self, table):
        return self.rows(f"FROM {table} WHERE model_version = '{self.version}' ORDER BY ALL")

    def overall(self, metric):
        rows = self.tested("model_metrics").filter(pl.col("week").is_null(), metric=metric)
        return {row["scorer"]: row for row in rows.to_dicts()}


@pytest.fixture(scope="module")
def before(scored_project):
    return Site(scored_project, None)


@pytest.fixture(scope="module")
def after(scored_project, tmp_path_factory):
    config = copied(scored_project, tmp_path_factory.mktemp("evaluated")) / "stillhere.toml"
    with in_few_weeks(), redirect_stdout(io.StringIO()) as printed:
        print_evaluation(evaluate_past(config, date.fromisoformat(str(AS_OF)), date.min))
    report.write(load_settings(config))
    return Site(config.parent, "replay", printed.getvalue())


@pytest.fixture(params=["before", pytest.param("after", marks=pytest.mark.thorough)])
def site(request):
    return request.getfixturevalue(request.param)


def percentages(sentence):
    """Those that it states, without their ranges or the names of groups."""
    return [int(n) for n in re.findall(r"(\d+)%", re.sub(r"\(probably.*?\)|“.*?”", "", sentence))]


def rounded(*shares):
    return [min(max(round(100 * share), 1), 99) for share in shares]


def drawn(values):
    return pytest.approx(list(values), rel=1e-3, abs=1e-9)


def test_each_answer_gives_the_tables_figures(site):
    right, missed, calibrated, fair, _ = pages.answers(site.evidence)
    right = re.sub(r"\d+% of the way through| In a replay of one term.*", "", right)
    tenths = {name: row["value"] for name, row in site.overall("precision_top_10").items()}
    rule = max(set(SIMPLE) & tenths.keys(), key=lambda name: (tenths[name], -SIMPLE.index(name)))
    everyone = site.overall("share_failed")["p_fail"]["value"]
    assert percentages(right) == rounded(tenths["p_fail"], everyone, tenths[rule])
    assert f"“{LABELS[rule]}”" in right
    ours, theirs = rounded(tenths["p_fail"], tenths[rule])
    assert ("better" in right, "worse" in right) == (ours > theirs, ours < theirs)

    caught = (site.overall(f"recall_top_{size}")["p_fail"]["value"] for size in (10, 20))
    assert percentages(missed) == rounded(*(1 - share for share in caught))

    band = (
        site.tested("model_calibration").sort((pl.col("predicted") - 0.7).abs()).row(0, named=True)
    )
    said, seen = rounded(band["predicted"], band["observed"])
    assert calibrated.startswith(f"A risk of {said}% ")
    assert f"of {band['students']} enrolments given that on average, {seen}% " in calibrated

    audit = site.tested("fairness_audit").filter(metric="miss_rate")
    attribute, *groups = re.search(r"by (\w+),.*?“(.*?)”.*?“(.*?)”", fair).groups()
    rates = (audit.filter(attribute=attribute, group_name=name)["value"].item() for name in groups)
    assert percentages(fair) == rounded(*rates)
    assert not fair.startswith("By "), "a few hundred students cannot rule a gap out"


def test_each_way_of_ranking_is_shown_with_its_own_students(site):
    aurocs, tenths = site.overall("auroc"), site.overall("precision_top_10")
    shown = {name: cells[:3] for name, cells in pages.table(site.evidence, "scorers").items()}
    assert {name: [*cells[:2], *percentages(cells[2])] for name, cells in shown.items()} == {
        LABELS[name]: [str(row["students"]), f"{row['value']:.2f}", *rounded(tenths[name]["value"])]
        for name, row in aurocs.items()
    }
    if site.version == "replay":
        assert aurocs["forest"]["students"] < aurocs["p_fail"]["students"]


def test_each_group_has_its_own_figures_or_is_said_to_be_too_small(site):
    shown = pages.table(site.evidence, "groups")
    groups = site.tested("fairness_audit").partition_by("group_name", as_dict=True)
    assert len(shown) == len(groups) > 2
    for (name,), rows in groups.items():
        students, missed, flagged, _ = shown[name]
        values = dict(rows["metric", "value"].rows())
        assert int(students) == rows.filter(metric="share_flagged")["students"].item()
        assert percentages(flagged) == rounded(values["share_flagged"])
        if "miss_rate" in values:
            assert percentages(missed) == rounded(values["miss_rate"])
        else:
            assert missed == "Too few to tell"


def test_the_evidence_draws_the_tables_and_compares_only_like_with_like(site):
    charts, aurocs = pages.charts(site.evidence), site.overall("auroc")
    points = charts.pop("Against simple rules")["AUROC"]
    charted = {LABELS[name]: aurocs[name] for name in ("p_fail", *SIMPLE)}
    assert points["x"] == drawn(charted[label]["value"] for label in points["y"])
    assert len(points["y"]) == 6 and len({row["students"] for row in charted.values()}) == 1

    bands = site.tested("model_calibration").sort("band")
    points = charts.pop("Does 70% mean 70%?")["Observed"]
    assert (points["x"], points["y"]) == (drawn(bands["predicted"]), drawn(bands["observed"]))

    weekly = site.tested("model_metrics").filter(metric="auroc").drop_nulls("week").sort("week")
    lines = charts.pop("Week by week", {})
    assert len(lines) == (6 if site.version == "replay" else 0)
    for label, line in lines.items():
        own = weekly.filter(pl.col("scorer").replace(LABELS) == label)
        assert (line["x"], line["y"]) == (own["week"].to_list(), drawn(own["value"]))

    features = site.rows(f"FROM feature_importance WHERE model_version = '{site.model}'")
    for title, kind in [("By topic", "topic_permutation"), ("By single measure", "permutation")]:
        top = features.filter(kind=kind).sort(-pl.col("importance"), "label").head(12)
        bars = charts.pop(title)["AUROC lost"]
        assert (bars["y"], bars["x"]) == (top["label"].to_list(), drawn(top["importance"]))
    assert charts == {}, "the papers' charts are on a page of their own"


def test_the_diagnostics_draw_the_tables(before):
    charts = pages.charts(before.diagnostics)
    for course, line in charts["Share still enrolled"].items():
        days = before.rows(
            f"SELECT kaplan_meier FROM dropout_curves WHERE course_id = '{course}' "
            "QUALIFY as_of = max(as_of) OVER () ORDER BY day"
        )
        assert line["y"] == drawn(days["kaplan_meier"])
    assert len(charts["Share still enrolled"]) == 2

    groups = before.tested("result_groups").sort("position")
    for title, dimension in [("Results by clicks", "clicks"), ("Results by age", "age")]:
        own, bars = groups.filter(dimension=dimension), charts[title]["Did not pass"]
        assert (bars["x"], bars["y"]) == (own["group_name"].to_list(), drawn(own["fail_share"]))
    medians = charts["Clicks against result"]["Median"]["y"]
    assert medians == drawn(groups.filter(dimension="result")["clicks_median"])

    pairs = before.tested("feature_correlations").sort("first_label", "second_label")
    assert charts["Correlations"]["Correlation"]["value"] == drawn(pairs["correlation"])
    course = re.search(r"the largest of them, (\S+),", before.diagnostics.read_text())[1]
    cells = before.rows(
        f"FROM grid_results WHERE course_id = '{course}' AND recipe = 'active_days' "
        "ORDER BY threshold DESC, week"
    )
    heat = charts["Heat map, counting active days"]["Early recall"]
    assert heat["value"] == drawn(cells["early_recall"])
    text = pages.words(before.diagnostics.read_text())
    weeks = cells.filter(threshold=int(re.search(r"With X = (\d+)", text)[1]))
    lines = charts["Recall and AUROC by week, counting active days"]
    assert lines["Recall"]["y"] == drawn(weeks["recall"])
    assert lines["AUROC"]["y"] == drawn(weeks["auroc"])

    likeliest = re.search(r"alike in activity. Most likely ([\d.]+);", text)[1]
    r = before.rows("SELECT mode FROM grid_posteriors WHERE module IS NULL AND quantity = 'r'")
    assert float(likeliest) == pytest.approx(r.item(), rel=0.005)
    used = before.tested("feature_importance").filter(kind="impurity")["importance"]
    assert charts["By impurity"]["Share of impurity"]["x"] == drawn(used.sort().reverse()[:12])


def test_a_courses_forecast_is_the_published_one(before):
    page = min(before.evidence.parent.glob("courses/*/index.html"))
    weeks = before.rows(
        f"FROM withdrawal_forecast WHERE course_id = '{page.parent.name}' "
        "QUALIFY as_of = max(as_of) OVER () ORDER BY week"
    )
    charts = pages.charts(page)
    assert charts["Withdrawals expected each week"]["Expected"]["y"] == drawn(weeks["expected"])
    assert charts["Withdrawals expected in all"]["Expected"]["y"] == drawn(weeks["cumulative"])
    assert f"About {weeks['expected'].sum():.0f} between" in page.read_text()
    scored = before.rows(
        "SELECT sum(p_fail), avg(p_fail), sum(p_withdraw_28d) FROM student_scores "
        f"WHERE course_id = '{page.parent.name}'"
    )
    outlook = "About {:.0f} of the scored ({:.0%}) are expected not to pass, and {:.0f} to withdraw"
    assert outlook.format(*scored.row(0)) in page.read_text()


@pytest.mark.thorough
def test_the_replayed_list_is_never_said_to_lose_to_its_own_score(after):
    rules = after.rows("FROM outreach_rules WHERE places > 0")
    ours = rules.filter("in_use").row(0, named=True)
    simple = rules.filter(~pl.col("rule").str.contains("p_fail|stillhere")).row(0, named=True)
    answer = pages.answers(after.evidence)[0]
    assert f"filled {ours['places']} places" in answer and f"reached {ours['in_time']} " in answer
    assert (
        f"(“{simple['rule']}”) filled {simple['places']} and reached {simple['in_time']}." in answer
    )
    assert "p_fail" not in answer
    shown = pages.table(after.evidence, "rules")
    assert {rule: [int(cells[0]), int(cells[3])] for rule, cells in shown.items()} == {
        rule: [places, reached]
        for rule, places, reached in rules["rule", "places", "in_time"].rows()
    }


@pytest.mark.thorough
def test_evaluate_opens_with_the_pages_own_answers(after):
    assert after.printed.split("\n\n")[:4] == pages.answers(after.evidence)[:4]


@pytest.mark.thorough
def test_the_first_terms_assumed_level_is_kept_out_of_the_calibration(after):
    assert 0 < after.overall("share_assumed")["p_fail"]["value"] < 1
    bands = after.tested("model_calibration")
    # The bands are of equal size, and the forests scored just the terms that had results before.
    later = after.overall("share_failed")["forest"]["value"]
    assert bands["observed"].mean() == pytest.approx(later, abs=0.002)
