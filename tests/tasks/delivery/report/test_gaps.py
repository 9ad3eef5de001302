"""What was pooled, has not been reported or is only assumed is never shown as a finding."""

import csv
import re

import fastexcel
import polars as pl
import pytest

from support import pages
from support.outreach import START, SUNDAY, after, score, university
from support.published import add_run
from support.report import add_clicks, night, shown

CLASS = {(f"s{n:02}", "A"): n / 25 for n in range(1, 21)}


def add_curve(ctx, course, as_of, days, leaving, **summary):
    """A class of 100 that loses some every day, beside a fitted curve that loses 1% a day."""
    key = {"as_of": as_of, "course_id": course}
    counts = {"students": 100, "withdrawals": leaving * days, "never_started": 0, "undated": 0}
    ctx.db.insert("published.withdrawal_summary", pl.DataFrame([key | counts | summary]))
    daily = [
        key
        | {"day": n, "is_forecast": False, "at_risk": 100, "withdrawals": leaving, "hazard": 0.01}
        | {"kaplan_meier": 1 - leaving * n / 100, "survival": 0.99**n}
        for n in range(days)
    ]
    ctx.db.insert("published.dropout_curves", pl.DataFrame(daily))
    fit = {"model": "eww", "fitted_to": summary["fitted_to"], "parameter_count": 5}
    figures = dict.fromkeys(["log_likelihood", "aic", "bic", "km_distance"], 1.0)
    ending = {"leavers_median_day": 3.0, "converged": True}
    if summary["finished"]:
        ctx.db.insert("published.withdrawal_models", pl.DataFrame([key | fit | figures | ending]))


@pytest.fixture(scope="module")
def patchy(tmp_path_factory):
    """A's registrar last reported on a Monday, and its feed was down for a week and a day."""
    others = {("x", course): 0.5 for course in ("FEW", "SOME", "MANY")}
    ctx = university(tmp_path_factory.mktemp("patchy"), CLASS | others)
    execute = ctx.db.connection.execute
    execute("UPDATE courses SET term = 'T1'")
    execute("UPDATE course_days SET is_gap = date BETWEEN ? AND ?", [after(-13), after(-6)])
    add_clicks(ctx, "s01", "A", {START: 2, SUNDAY: 3})
    add_curve(ctx, "A", SUNDAY, 35, 1, finished=False, fitted_to="term", reported_to=after(-6))
    for course, leaving, pool in [("FEW", 1, "term"), ("SOME", 2, "term"), ("MANY", 4, "course")]:
        add_curve(ctx, course, SUNDAY, 10, leaving, finished=True, fitted_to=pool)
    score(ctx, SUNDAY, CLASS, work_missed=None)
    add_run(ctx.db, SUNDAY, "r")
    execute(
        "INSERT INTO published.data_quality VALUES "
        "('r', ?, 'newest_extract', 'passed', 'sis', NULL, 6, '')",
        [SUNDAY],
    )
    return night(ctx, SUNDAY)


def test_a_pooled_curve_is_named_for_its_pool_and_counted_once(patchy):
    charts = pages.charts(patchy / "diagnostics.html")
    ends = {course: line["y"][-1] for course, line in charts["Share still enrolled"].items()}
    assert ends == {"FEW": 0.91, "SOME": 0.82, "MANY": 0.64}
    assert set(charts["Hazard shapes"]) == {"MANY", "Courses of T1, pooled"}
    running = pages.charts(patchy / "courses/A/index.html")["Share of the class still enrolled"]
    assert list(running) == ["Pooled, and scaled to this course", "Observed (Kaplan-Meier)"]
    assert "1 finished course and to 1 pool" in (patchy / "diagnostics.html").read_text()


def test_days_that_the_registrar_has_not_reported_are_not_observed(patchy):
    page = patchy / "courses/A/index.html"
    charts = pages.charts(page)
    weeks = charts["Chance of withdrawing on each day"]["Observed, by week"]
    assert weeks["x"] == [str(after(days)) for days in (-31, -24, -17, -10)]
    observed = charts["Share of the class still enrolled"]["Observed (Kaplan-Meier)"]
    assert observed["x"][-1] == str(after(-6))
    assert "reported up to 18 Mar" in page.read_text()


def test_a_week_without_its_feed_is_not_drawn_as_silence(patchy):
    page = patchy / "courses/A/index.html"
    weeks = pages.charts(page)["Clicks each week"]
    assert weeks["Teaching week"]["y"] == [2, 0, 0]
    assert weeks["Data missing"] == {"x": [str(SUNDAY)], "y": [3]}
    assert "missing for days in the weeks ending 17 Mar and 24 Mar" in page.read_text()


def test_the_sources_are_dated_on_every_page_though_a_course_has_no_scores(patchy):
    assert "Nobody in FEW, MANY" in pages.words((patchy / "index.html").read_text())
    for name in ("index.html", "evidence.html", "courses/A/index.html", "courses/FEW/index.html"):
        assert "Newest enrolments from sis: 18 Mar." in (patchy / name).read_text()


def test_work_that_no_source_can_see_is_not_counted_as_none_missed(patchy, visit):
    page = visit(patchy / "index.html")
    row = page.locator("#course-totals tbody tr").first
    assert row.locator("[data-label='Missed work']").inner_text() == "–"
    assert "missed work" not in page.inner_text(".tiles")
    assert page.locator("#students .pause").first.get_attribute("d") == "M21 10" + "h1" * 8


def test_old_scores_are_dated_by_their_own_night_and_not_by_one_that_scored_nobody(tmp_path, visit):
    ctx = university(tmp_path, CLASS)
    score(ctx, SUNDAY, CLASS)
    add_run(ctx.db, after(5), "r", status="held")
    site = night(ctx, after(6))
    for name in ("index.html", "courses/A/index.html", "evidence.html"):
        banner = visit(site / name, today=after(7)).inner_text("#age")
        assert banner.startswith("These scores are 7 days old. The newest are from 24 Mar 2024.")
    assert "already 6 days old" in (site / "index.html").read_text()
    assert "run since 29 Mar; A has only old scores" in pages.answers(site / "evidence.html")[4]


@pytest.fixture(scope="module")
def first_term(tmp_path_factory):
    ctx = university(tmp_path_factory.mktemp("first_term"), CLASS)
    ctx.db.connection.execute("UPDATE enrolments SET faculty = 'Arts'")
    soon = {"next_due_on": after(3), "p_miss_next": 0.6}
    for day in (after(-7), SUNDAY):
        score(ctx, day, CLASS, level_assumed=True, ranks_only=True, **soon)
    return night(ctx, SUNDAY)


def test_with_no_results_and_no_pass_rate_pages_have_places_and_no_chances(first_term, visit):
    for name in ("index.html", "faculties/Arts/index.html", "courses/A/index.html"):
        page = visit(first_term / name)
        text = page.inner_text("main").replace("Whether 70% means 70% is not yet known", "")
        assert "Places in the class stand in for chances" in text
        assert not re.search(r"%|xpected|hance of not passing|points", text)
        assert page.locator("td.risk-cell").nth(1).inner_text() == "2nd\nmost at risk of 20"
        page.get_by_role("button", name="2 in the riskiest tenth").click()
        assert shown(page) == ["s20", "s19"]
        page.get_by_role("link", name="s20").click()
        page.locator("#student h1").wait_for()
        text = page.inner_text("#student")
        assert "Place in the class\n1st" in text and "%" not in text


def test_nor_do_the_spreadsheets_or_the_evidence(first_term):
    sheet = fastexcel.read_excel(next(first_term.glob("*.xlsx"))).load_sheet(0).to_polars()
    assert sheet["Place in the class"].head(2).to_list() == ["1 of 20", "2 of 20"]
    assert "Chance of not passing" not in sheet.columns
    assert "may not be handed in" in sheet["Why now"][0] and "%" not in sheet["Why now"][0]
    with (first_term / "outreach.csv").open(encoding="utf-8-sig") as file:
        first = next(csv.DictReader(file))
    assert [first[name] for name in ("p_fail", "risk_score", "risk_change")] == [""] * 3
    assert (first["risk_rank"], first["class_size"]) == ("1", "20")
    for name in ("evidence.html", "diagnostics.html"):
        assert pages.charts(first_term / name) == {}
    *on_the_scores, _ = pages.answers(first_term / "evidence.html")
    assert all("not yet known" in answer for answer in on_the_scores)


def test_once_results_come_the_assumed_weeks_are_no_part_of_a_trend(tmp_path, visit):
    ctx = university(tmp_path, CLASS)
    score(ctx, after(-7), dict.fromkeys(CLASS, 0.25), level_assumed=True, ranks_only=True)
    score(ctx, SUNDAY, CLASS, level_assumed=False, ranks_only=False)
    page = visit(night(ctx, SUNDAY) / "index.html")
    assert page.locator("td.risk-cell").first.inner_text() == "80%"
    page.get_by_role("link", name="s20").click()
    page.get_by_role("img", name="Oldest first: 80%").wait_for()
