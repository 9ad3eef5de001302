"""The report on what the real stages publish for a small simulated data set."""

import json
import shutil
from datetime import datetime, timedelta

import pytest

from stillhere.tasks.delivery import report
from stillhere.tasks.delivery.publish import publish
from support.command import stillhere
from support.project import opened, rows
from support.report import SIZES, overflowing

# Notes the dates that are really painted on each chart's canvas.
NOTE_DATES = r"""
window.dates = new Map();
const paint = CanvasRenderingContext2D.prototype.fillText;
CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
    if (/^\d+ [A-Z]/.test(text)) dates.set(this, new Set(dates.get(this)).add(text));
    paint.call(this, text, ...place);
};
"""


@pytest.fixture(scope="module")
def ctx(scored_project, tmp_path_factory):
    folder = tmp_path_factory.mktemp("evidence") / "project"
    with opened(shutil.copytree(scored_project, folder, symlinks=True)) as ctx:
        yield ctx


@pytest.fixture(scope="module")
def site(ctx):
    (day,) = report.kept_dates(ctx.settings)
    return ctx.settings.reports_dir / str(day)


def numbers(page, title):
    figure = page.locator("figure", has=page.get_by_role("heading", name=title, exact=True))
    figure.get_by_text("Show the numbers").press("Enter")
    figure.locator("table").wait_for()
    return [row.split("\t") for row in figure.locator("tbody tr").all_inner_texts()]


def assert_it_fits_and_prints(page):
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")
        assert overflowing(page) == []
    page.pdf()
    assert page.locator(".picture canvas").count() == page.locator("figure").count() > 0


def test_the_evidence_is_full_after_one_night_and_prints(site, visit):
    page = visit(site / "evidence.html", SIZES[0])
    assert page.get_by_text("Not yet known.").count() == 2, "only the two trials are missing"
    answers = page.locator(".answers li").all_inner_texts()
    assert len(answers) == 5
    assert not any("not yet known" in answer for answer in answers)
    assert_it_fits_and_prints(page)


def test_the_papers_diagnostics_are_full_after_one_night_and_print(ctx, site, visit):
    page = visit(site / "diagnostics.html", SIZES[0])
    titles = " | ".join(page.locator("figure h3").all_inner_texts())
    for title in [
        "By impurity",
        "Heat map",
        "Recall and AUROC by week",
        "r: shape",
        "Clicks against result",
        "Results by age",
        "Correlations",
        "Hazard shapes",
    ]:
        assert title in titles
    assert page.get_by_text("Not yet known.").count() == 0
    (week,) = rows(ctx, "SELECT recommended_week FROM published.grid_choice WHERE module IS NULL")
    assert f"end of teaching week {week[0]}" in page.inner_text("#timing")
    charts = map(json.loads, page.locator("#timing figure script").all_text_contents())
    stars = [one for chart in charts for one in chart["layers"] if one["mark"] == "star"]
    assert [star["columns"]["x"] for star in stars] == [list(week)]
    assert_it_fits_and_prints(page)


def test_a_course_page_draws_the_published_figures(ctx, site, visit):
    folder = min(site.glob("courses/*"))
    page = visit(folder / "index.html", SIZES[0], script=NOTE_DATES)
    assert page.locator("figure").count() == 6
    (clicks,), *_ = rows(
        ctx, "SELECT sum(clicks) FROM published.daily_activity WHERE course_id = ?", folder.name
    )
    assert sum(int(row[1].replace(",", "")) for row in numbers(page, "Clicks each week")) == clicks

    for title in ("Active students each week", "Chance of withdrawing on each day"):
        days = [row[0].replace("Sept", "Sep") for row in numbers(page, title)]
        assert days == sorted(days, key=lambda day: datetime.strptime(day, "%d %b %Y"))
    dates = page.evaluate("[...dates.values()].map((painted) => painted.size)")
    assert len(dates) == 6
    assert min(dates) >= 3, "a phone keeps the dates on every axis"

    curve = rows(
        ctx,
        "SELECT kaplan_meier FROM published.dropout_curves "
        "WHERE course_id = ? AND kaplan_meier IS NOT NULL ORDER BY day",
        folder.name,
    )
    chart = json.loads(page.locator("figure script").nth(4).text_content())
    assert chart["layers"][-1]["columns"]["y"] == pytest.approx([y for (y,) in curve], abs=1e-4)


def test_the_pieces_called_missed_are_those_that_the_scores_count(ctx, site):
    told = {}
    for path in site.glob("students/*.js"):
        for person, courses in json.loads(path.read_text()[len("receiveStudents(") : -3]):
            for course in filter(lambda course: course["scores"], courses):
                told[course["course"], person["student_id"]] = (course["work"] or "").count("m")
    counted = "SELECT course_id, student_id, work_missed FROM published.student_scores"
    assert told == {(course, student): missed for course, student, missed in rows(ctx, counted)}
    assert sum(told.values()) > 10


def test_a_replay_is_preferred_with_small_groups_and_later_results_left_out(ctx, site):
    (day,) = report.kept_dates(ctx.settings)
    ctx.db.connection.execute(
        "INSERT INTO published.model_metrics SELECT 'replay', unnest([$day, $next]), "
        "'cross-validated', 'p_fail', NULL, 'auroc', unnest([0.71, 0.99]), NULL, NULL, 90",
        {"day": day, "next": day + timedelta(days=1)},
    )
    for group, students in [("Nine", 9), ("Ten", 10)]:
        ctx.db.connection.execute(
            "INSERT INTO published.fairness_audit "
            "VALUES ('replay', ?, 'region', ?, 'miss_rate', 0.5, 0.2, 0.8, ?)",
            [day, group, students],
        )
    ctx.db.connection.execute(
        "INSERT INTO published.outreach_effects VALUES "
        "($day, 't', 'in time', 'passed', 400, 100, 0.5, 0.38, 0.12, 0.01, 0.23, 'It helped.'), "
        "($day, 't', 'in time', 'withdrew_28d', 4, 1, NULL, NULL, NULL, NULL, NULL, 'Too small.')",
        {"day": day},
    )
    ctx.db.connection.execute(
        "INSERT INTO published.outreach_rules BY NAME SELECT ? AS as_of, 'Our rule' AS rule, "
        "true AS in_use, true AS uses_score, "
        "9 AS weeks, 5 AS capacity, 45 AS places, 40 AS students, 28 AS in_time, "
        "0.77 AS failing_share, 0 AS silent_share, 62.2 AS in_time_per_100",
        [day],
    )
    publish(ctx.db, ctx.settings)
    assert stillhere(ctx.settings.root, "report").out.strip().endswith(f"{day}/index.html")
    text = (site / "evidence.html").read_text()
    for words in (">0.71<", "figures flatter", ">Ten<", "12.0 points", "It helped.", "Too small."):
        assert words in text
    assert "Our rule</th><td>45</td><td>77%</td><td>&lt;1%</td><td>28</td><td>62</td>" in text
    assert ">0.99<" not in text
    assert "Nine" not in text
    assert not any(path.stat().st_mode & 0o007 for path in [site, *site.rglob("*")])
