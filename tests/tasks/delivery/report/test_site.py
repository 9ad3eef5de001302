import csv
import shutil
from datetime import timedelta

import duckdb
import polars as pl
import pytest

from stillhere.tasks import outreach
from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.delivery import report
from stillhere.tasks.delivery.publish import publish
from support.outreach import (
    END,
    START,
    SUNDAY,
    after,
    listed,
    revise,
    score,
    settings_in,
    university,
)

SCRIPT = "</script><script>alert(1)</script>"
ODD = {(SCRIPT, SCRIPT): 0.99, ("=1+1", "=1+1"): 0.98, ("../x", "../x"): 0.97}
LARGE = {(f"large{n:04}", "LARGE"): n / 2200 for n in range(2000)}
SMALL = {("007", "SMALL"): 0.96, ("small1", "SMALL"): 0.45, ("absent", "SMALL"): None}
RISKS = ODD | LARGE | SMALL


def night(ctx, as_of, risks, **columns):
    score(ctx, as_of, risks, **columns)
    outreach.update(ctx, as_of)
    publish(ctx.db, ctx.settings)
    return report.write(ctx.settings, as_of)


def add_clicks(ctx, student, course, clicks):
    rows = pl.DataFrame({"date": list(clicks), "clicks": list(clicks.values())})
    ctx.db.insert(
        "published.daily_activity",
        rows.with_columns(student_id=pl.lit(student), course_id=pl.lit(course)),
    )


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def shown(page, column="th"):
    return page.locator(f".listing tbody tr:visible > {column}").all_inner_texts()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    ctx = university(tmp_path_factory.mktemp("site"), RISKS, "[outreach]\ncapacity = 30")
    ctx.db.connection.execute("UPDATE published.courses SET break_days = [?]", [after(-2)])
    add_clicks(ctx, "007", "SMALL", {START: 1, after(-3): 19, after(0): 500, after(1): 9})
    score(ctx, after(-7), {key: risk and risk / 2 for key, risk in RISKS.items()})
    return night(ctx, SUNDAY, RISKS).parent


def test_a_course_folder_holds_only_its_own_students_and_works_alone(site, tmp_path, visit):
    alone = shutil.copytree(site / "courses/SMALL", tmp_path / "alone")
    assert not any(b"large0" in data or b"LARGE" in data for data in contents(alone).values())
    page = visit(alone / "index.html")
    assert [name.split()[0] for name in shown(page)] == ["007", "small1", "absent"]
    assert page.locator("figure canvas").count() > 0
    assert page.locator("a:not([href^='#'])").count() == 0
    assert (site / "courses/SMALL/charts.js").samefile(site / "charts.js")


def test_a_row_shows_its_strip_trend_change_and_reasons(site, visit):
    page = visit(site / "courses/SMALL/index.html")
    row = page.locator(".listing tbody tr").first
    assert row.locator("[data-strip]").get_attribute("data-strip") == "1" + "0" * 30 + "2b04"
    assert row.locator("[data-trend]").get_attribute("data-trend") == "7 52 47 57,0 4 4 14"
    assert row.get_by_role("img", name="Active on 3 of the last 35 days").is_visible()
    for words in ("On the list", "96%", "▲ 48 points", "4–14%", "Quiet in SMALL"):
        assert words in row.inner_text()
    assert "no Moodle account" in page.locator(".listing tbody tr").last.inner_text()


def test_a_large_class_is_sorted_and_searched_by_keyboard(site, visit):
    page = visit(site / "courses/LARGE/index.html")
    status = page.get_by_role("status")
    assert status.inner_text() == "Showing 20 of 2,000"
    assert shown(page)[0].startswith("large1999")
    page.get_by_role("searchbox").focus()
    page.keyboard.type("LARGE000")
    assert shown(page) == [f"large{n:04}" for n in range(9, -1, -1)]
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.locator("[aria-sort=ascending]").inner_text() == "Student"
    assert shown(page) == [f"large{n:04}" for n in range(10)]
    page.get_by_role("searchbox").fill("nobody")
    assert status.inner_text() == "Nothing matches"
    page.get_by_role("searchbox").fill("large00")
    page.get_by_role("button", name="Chance of not passing").press("Space")
    page.get_by_role("button", name="Show all 100").press("Enter")
    assert shown(page) == [f"large{n:04}" for n in range(99, -1, -1)]


def test_students_with_no_score_sort_last_in_both_directions(site, visit):
    page = visit(site / "courses/SMALL/index.html")
    for _ in range(2):
        page.get_by_role("button", name="Still taking part").click()
        assert shown(page)[-1] == "absent"


@pytest.mark.parametrize("name", [SCRIPT, "=1+1", "../x"])
def test_an_odd_name_stays_text_from_the_list_to_its_course(site, visit, name):
    page = visit(site / "index.html")
    page.locator("#contact").get_by_role("link", name=name, exact=True).click()
    page.wait_for_load_state()
    assert page.locator("h1").inner_text() == name
    assert page.get_by_role("searchbox").input_value() == name
    assert shown(page)[0].startswith(name)
    page.get_by_role("link", name="All courses").click()
    assert page.url == (site / "index.html").as_uri()
    assert len(list(site.glob("courses/*/index.html"))) == 5


def test_the_csv_is_safe_in_excel_and_can_be_handed_back(site, tmp_path):
    data = (site / "outreach.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbfas_of,position,student_id,")
    assert data.count(b"\r\n") == data.count(b"\n") == 31
    rows = list(csv.DictReader(data.decode("utf-8-sig").splitlines()))
    assert [row["student_id"] for row in rows[:4]] == [SCRIPT, "'=1+1", "../x", "\t007"]
    assert rows[1]["course_id"] == "'=1+1"

    (tmp_path / "back.csv").write_bytes(data.replace(b",\r\n", f",{SUNDAY}\r\n".encode(), 4))
    ctx = university(tmp_path, RISKS, '[outreach]\ncontacts = "back.csv"')
    score(ctx, SUNDAY, RISKS)
    outreach.update(ctx, SUNDAY)
    assert listed(ctx, SUNDAY)[0] == "large1999"
    assert ctx.findings == []


@pytest.mark.parametrize("name", ["index.html", "courses/LARGE/index.html", "evidence.html"])
def test_a_page_fits_a_phone(site, visit, name):
    assert visit(site / name, width=360).evaluate("document.documentElement.scrollWidth") == 360


def test_a_report_shows_nothing_after_its_date(tmp_path):
    (tmp_path / "contacts.csv").write_text("student_id,contacted_on\n")
    ctx = university(tmp_path, SMALL, '[outreach]\ncontacts = "contacts.csv"')
    add_clicks(ctx, "007", "SMALL", {SUNDAY: 3})
    before = contents(night(ctx, SUNDAY, SMALL).parent)

    add_clicks(ctx, "007", "SMALL", {after(1): 30})
    revise(ctx, "007", "SMALL", after(2), "withdrawn", after(-1))
    (tmp_path / "contacts.csv").write_text(f"student_id,contacted_on\nsmall1,{after(1)}\n")
    front = night(ctx, after(2), {("small1", "SMALL"): 0.5}).read_text()
    assert "Withdrew 23 Mar" in front
    assert "Contacted 25 Mar" in front
    night(ctx, after(14), {("small1", "SMALL"): 0.7})
    assert contents(report.write(ctx.settings, SUNDAY).parent) == before
    assert report.write(ctx.settings).parent.name == str(after(14))


def test_a_small_new_course_says_what_is_not_yet_known(tmp_path, visit):
    front = night(university(tmp_path, SMALL), START, SMALL, p_fail=None)
    assert "chance of passing is not yet known" in visit(front).inner_text("main")
    text = visit(front.parent / "courses/SMALL/index.html").inner_text("main")
    for words in ("only just begun", "only 2 students", "No click", "withdraw is not yet known"):
        assert words in text
    assert "Chance of not passing" not in text
    assert visit(front.parent / "evidence.html").get_by_text("Not yet known.").count() == 8


def test_old_scores_and_data_problems_are_on_the_front_page(tmp_path):
    ctx = university(tmp_path, SMALL | ODD)
    score(ctx, after(-2), SMALL)
    ctx.db.connection.execute(
        "INSERT INTO published.runs (run_id, command, as_of, status, started_at, code_version, "
        "settings_hash) VALUES ('r', 'run', $day, 'held', $day, '', '');",
        {"day": SUNDAY},
    )
    ctx.db.connection.execute(
        "INSERT INTO published.data_quality VALUES "
        "('r', $day, 'freshness', 'held', 'lms', 'SMALL', NULL, 'The feed <stopped>.'), "
        "('r', $day, 'newest_event', 'passed', 'lms', NULL, 1, '')",
        {"day": SUNDAY},
    )
    front = night(ctx, SUNDAY, ODD)
    for words in ("data are late", "feed &lt;stopped&gt;", "Scores from 22 Mar", "lms: 23 Mar"):
        assert words in front.read_text()
    assert "scores are 2 days old" in (front.parent / "courses/SMALL/index.html").read_text()
    assert "scores are 3 days old" in report.write(ctx.settings, after(3)).read_text()
    assert "No course is running" in report.write(ctx.settings, END + timedelta(1)).read_text()


def test_a_reader_of_an_older_published_file_does_not_make_the_report_stale(tmp_path):
    ctx = university(tmp_path, SMALL)
    night(ctx, SUNDAY, SMALL)
    with duckdb.connect(tmp_path / "published/stillhere.duckdb", read_only=True):
        night(ctx, after(7), SMALL)
        assert report.write(ctx.settings).parent.name == str(after(7))


def test_a_printed_list_is_whole(site, visit):
    page = visit(site / "index.html")
    assert page.locator("#list tbody tr:visible").count() == 10
    page.pdf()
    assert page.locator("#list tbody tr:visible").count() == 30


def test_a_report_that_cannot_be_made_says_why(tmp_path):
    with pytest.raises(StillhereError, match="run `stillhere run` first"):
        report.write(settings_in(tmp_path))
    ctx = university(tmp_path, SMALL)
    night(ctx, SUNDAY, SMALL)
    with pytest.raises(StillhereError, match=f"first date scored is {SUNDAY}"):
        report.write(ctx.settings, after(-1))
    shutil.rmtree(tmp_path / "reports")
    (tmp_path / "reports").touch()
    with pytest.raises(StillhereError, match="could not be written"):
        report.write(ctx.settings)
