"""Each sentence and chart of the page for deans, against what was put in the tables."""

import html
import json
import re

import polars as pl
import pytest

from stillhere.tasks.advising.pages import newest
from support.command import query
from support.nights import TONIGHT
from support.offerings import Offering, day, empty, measure
from support.outreach import NEVER
from support.report import SCRIPT, SIZES, night, overflowing

AS_OF = day(83)
FORECAST = {
    "as_of": AS_OF,
    "term": "24S1",
    "next_term": "24S2",
    "is_optional": False,
    "past_terms": ["22S1", "23S1"],
    "past_rates": [0.88, 0.9],
}
# The group, its students, its rate, and that of a year ago.
GROUPS = [
    ("all", "all", 1000, 0.85, 0.9),
    ("faculty", "Science", 600, 0.8, 0.81),
    ("faculty", "Arts", 9, 0.5, None),
    ("faculty", "Law", 50, 0.9, 0.8),
    ("faculty", "Music", 50, 0.9, None),
    ("cohort", "24S1", 400, 0.75, 0.7),
    ("programme", SCRIPT, 20, 0.9, None),
]


def sections(path):
    """The words of each section, by its id."""
    text = re.sub(r"<script.*?</script>", "", path.read_text(), flags=re.DOTALL)
    found = re.findall(r'<section id="(\w+)">(.*?)</section>', text, re.DOTALL)
    bare = {name: re.sub(r"</?(b|a)\b[^>]*>", "", part) for name, part in found}
    return {n: " ".join(html.unescape(re.sub("<[^>]+>", " ", p)).split()) for n, p in bare.items()}


def charts(path):
    """Each chart's layers, by their labels."""
    drawings = re.findall(r'<script type="application/json">(.*?)</script>', path.read_text())
    return [{n["label"]: n["columns"] for n in json.loads(each)["layers"]} for each in drawings]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """A loses far more than it did, B somewhat more, C is new, and D has been held for a week."""
    ctx = empty(tmp_path_factory.mktemp("deans"), "[report]\ntitles = true")
    everyone, past = range(150), {"left": [10] * 9 + [100] * 6, "grades": "F" * 15 + "D" * 12}
    a = Offering(ctx, "A-24S1", 150, left=[10] * 10 + [30] * 26, faculty="Science")
    a.active(range(36, 60), [5]).active(range(60, 150), [80]).piece("essay", 40, range(66, 150))
    title = {"assessment_id": "essay", "known_from": day(0), "known_until": NEVER, "title": SCRIPT}
    a.add("titles", [title])
    for term in "23S2", "23S1":
        Offering(ctx, f"A-{term}", 150, **past).active(everyone, [80]).piece("e", 40, range(145))
        Offering(ctx, f"B-{term}", 150, **past)
    b = Offering(ctx, "B-24S1", 150, left=[10] * 7 + [20] * 7, faculty="Science")
    c = Offering(ctx, "C-24S1", 9, faculty="Arts")
    d = Offering(ctx, "D-24S1", 12, faculty="Arts").scores(day(76), dict.fromkeys(range(12), 0.5))
    measure(ctx, day(76), only=d.course_id)
    for course, students in (a, range(36, 150)), (b, range(14, 150)), (c, range(9)):
        course.scores(AS_OF, dict.fromkeys(students, 0.2), level_assumed=False)
        measure(ctx, AS_OF, only=course.course_id)
    rows = [
        FORECAST
        | {"group_by": by, "group_name": name, "students": size, "last_year_rate": before}
        | {"expected": size * rate, "rate": rate, "rate_low": rate - 0.02, "rate_high": rate + 0.02}
        for by, name, size, rate, before in GROUPS
    ]
    ctx.db.insert("published.return_forecast", pl.DataFrame(rows))
    # Only its record of terms names this faculty.
    Offering(ctx, "E-24S1", 1, student_id="musician").scores(AS_OF, {"musician": 0.1})
    measure(ctx, AS_OF, only="E-24S1")
    term = {"student_id": "musician", "term": "24S1", "term_start": day(0), "is_optional": False}
    term |= {"cohort": "24S1", "term_number": 1, "faculty": "Music"}
    ctx.db.insert("published.student_terms", pl.DataFrame([term]))
    return night(ctx, AS_OF)


def test_it_opens_with_the_forecast_against_past_years(report):
    said = sections(report / "health.html")
    assert list(said)[:3] == ["returning", "attention", "where"]
    assert (
        "About 850 of the 1,000 students of 24S1 are expected to return in 24S2 or to graduate: "
        "85.0%. The 90% interval is 83.0% to 87.0%. A year ago the rate was 90.0%, so a fall is "
        "likely."
    ) in said["returning"]
    assert "24S1 400 300 75.0% 73.0% to 77.0% 70.0%" in said["returning"]
    assert "Arts" not in said["returning"], "nine students are too few"
    assert charts(report / "health.html")[0] == {
        "What happened": {"x": ["22S1", "23S1"], "y": [0.88, 0.9]},
        "90% interval": {"x": ["24S1"], "low": [0.83], "high": [0.87]},
        "Forecast": {"x": ["24S1"], "y": [0.85]},
    }


def test_it_says_which_courses_need_attention_and_why(report):
    said = sections(report / "health.html")["attention"]
    [(p,)] = query(report.parents[1], "SELECT max(withdrawals_p) FROM course_health").rows()
    for sentence in (
        "Of the 2 courses that can be compared with earlier offerings, 1 is doing worse",
        "50 of 300 enrolments (16.7%) have been withdrawn.",
        "At their usual rates it would be 18 (6.0%).",
        "Another 3 courses cannot be compared.",
        "A-24S1 As reported on 12 May, 36 of its 150 students (24.0%) have withdrawn, against 6.0% "
        "in 23S2 and 6.0% in 23S1 at the same point.",
        "79% of its students were active in teaching week 12, against 100% in 23S2 and 100% in",
        f"30 of 114 students have missed {SCRIPT}, due 30 Mar: 26%, where 4% is usual.",
        "B-24S1 has lost more students than usual, but that may be chance, so it is not flagged. "
        "As reported on 12 May, 14 of its 150 students (9.3%) have withdrawn",
        f"about 1 unchanged course in {1 / p:.0f} looks this bad",
    ):
        assert sentence in said


def test_it_says_where_each_loses_students(report):
    said = sections(report / "health.html")["where"]
    for sentence in (
        "A-24S1 Of its whole teaching weeks, withdrawals peaked in week 5, at 26.",
        f"it lost most at {SCRIPT}, due 30 Mar: 24 students, where about 0 would be usual.",
        "114 30 usually 4 24 usually 0 24 usually 0",
        "withdrawals peaked in weeks 2 and 3, at 7. It has no work past its deadline",
        "D-24S1 (as of 5 May)",
    ):
        assert sentence in said
    lines = charts(report / "health.html")[1]
    assert lines["This offering"] == {"x": [*range(13)], "y": [0] * 2 + [0.066667] * 3 + [0.24] * 8}
    assert lines["23S1"] == {"x": [*range(17)], "y": [0] * 2 + [0.06] * 13 + [0.1] * 2}


def test_each_course_has_its_row(report):
    said = sections(report / "health.html")["all"]
    found = query(report.parents[1], "FROM course_health WHERE course_id = 'A-24S1'").to_dicts()[0]
    fail, dfw = (
        f"{100 * found[f'{n}_rate_low']:.0f}–{found[f'{n}_rate_high']:.0%}" for n in ("fail", "dfw")
    )
    assert (
        "A-24S1 Withdrawals, activity and missed work 150 24.0% usually 6.0% 79% usually 100% "
        f"26% usually 4% 39% {fail} 20% 45% {dfw} 28% 24 "
    ) in said
    assert re.findall(r"(\w)-24S1", said) == [*"DABCE"], "by the forecast"


def test_a_dean_has_their_own_faculty_and_its_courses(report):
    science, arts = (sections(report / f"faculties/{n}/health.html") for n in ("Science", "Arts"))
    assert (
        "About 480 of this faculty's 600 students of 24S1 are expected to return in 24S2 or to "
        "graduate: 80.0%. The 90% interval is 78.0% to 82.0%. A year ago the rate was 81.0%, which "
        "is within that interval. For the whole university, the forecast is 85.0%."
    ) in science["returning"]
    assert "About 850 of the university's 1,000" in arts["returning"]
    assert re.findall(r"(\w)-24S1", science["all"] + arts["all"]) == [*"ABDC"]
    assert "No course can be compared with an earlier offering yet" in arts["attention"]
    for folder in "", "faculties/Arts":
        assert 'href="health.html"' in (report / folder / "index.html").read_text()
    assert not list(report.glob("courses/*/health.html"))


def test_a_faculty_with_no_page_of_students_still_has_this_one(report):
    said = sections(report / "faculties/Law/index.html")
    assert "About 45 of this faculty's 50 students" in said["returning"]
    assert "80.0%, so a rise is likely" in said["returning"]
    assert "No running course is known to be this faculty's." in said["attention"]
    assert 'href="faculties/Law/index.html"' in (report / "health.html").read_text()
    assert re.findall(r"(\w)-24S1", sections(report / "faculties/Music/index.html")["all"]) == ["E"]
    page = newest(report.parent).pages["faculties/Law/"]
    assert (page.role, page.name, page.students) == ("faculty", "Law", {})


def test_a_first_night_forecasts_nothing_and_says_why(tmp_path):
    ctx = empty(tmp_path)
    course = Offering(ctx, "A-24S1", 40, left=[3, 4])
    course.scores(AS_OF, dict.fromkeys(range(2, 40), 0.25), level_assumed=True, ranks_only=True)
    measure(ctx, AS_OF)
    whole = {"group_by": "all", "group_name": "all", "students": 40, "note": "Too few terms."}
    ctx.db.insert("published.return_forecast", pl.DataFrame([FORECAST | whole]))
    said = sections(night(ctx, AS_OF) / "health.html")
    assert said["returning"].endswith("There is no forecast for 24S1. Too few terms.")
    assert "No course can be compared" in said["attention"]
    assert "no past results here and no pass rate has been given" in said["all"]
    assert re.findall(r"[\d.]+%", " ".join(said.values())) == ["5.0%"]


def test_a_real_nights_page_has_its_tables_figures(undisturbed):
    said = sections(undisturbed / f"reports/{TONIGHT}/health.html")
    rows = query(undisturbed, "FROM course_health WHERE as_of = ?", TONIGHT)
    assert f"{rows['withdrawn'].sum()} of {rows['students'].sum()} enrolments" in said["attention"]
    for row in rows.to_dicts():
        assert f"{row['course_id']} {row['students']} {row['withdrawn_rate']:.1%}" in said["all"]


@pytest.mark.parametrize("size", SIZES[::3])
def test_a_facultys_page_draws_itself_from_its_own_folder_and_fits(report, visit, size):
    page = visit(report / "faculties/Science/health.html", size, today=day(84))
    assert page.locator("figure[data-drawn]").count() == 3
    assert overflowing(page) == []
