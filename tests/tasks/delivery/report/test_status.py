"""What the report says of its own age and gaps, and that it keeps to its date."""

import shutil
from datetime import timedelta

import duckdb
import polars as pl
import pytest

from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.delivery import report
from stillhere.tasks.delivery.publish import publish
from support.outreach import END, START, SUNDAY, after, revise, score, settings_in, university
from support.published import add_run
from support.report import add, add_clicks, contents, night, shown

SMALL = {("007", "SMALL"): 0.96, ("small1", "SMALL"): 0.5}


def test_the_readers_clock_tells_how_old_the_scores_are(site, visit):
    fresh = visit(site / "index.html")
    assert fresh.locator(".notice.good").inner_text().startswith("Every running course was scored")
    assert "days old" not in fresh.inner_text("main")
    for name in ("index.html", "advisers/ADV1/index.html", "evidence.html"):
        old = visit(site / name, today=after(30))
        assert "These scores are 30 days old" in old.inner_text("main")
        assert old.locator(".notice.good").count() == 0


def test_held_stale_and_unscored_courses_are_named_and_every_problem_is_counted(tmp_path, visit):
    fresh = {("a", "LATE"): 0.5, ("b", "LOST"): None}
    ctx = university(tmp_path, SMALL | fresh)
    score(ctx, after(-2), SMALL)
    score(ctx, SUNDAY, fresh)
    add_run(ctx.db, SUNDAY, "r", status="held")
    ctx.db.connection.executemany(
        "INSERT INTO published.data_quality VALUES ('r', ?, ?, ?, 'lms', ?, NULL, ?)",
        [
            (SUNDAY, "freshness", "held", "SMALL", "The feed <stopped>."),
            (SUNDAY, "stale_data", "info", "LATE", "No withdrawals after 1 March."),
            *((SUNDAY, "other", "warning", None, f"Fault {n}.") for n in range(5)),
        ],
    )
    site = night(ctx, SUNDAY)
    page = visit(site / "index.html")
    assert page.locator(".notice.good").count() == 0
    assert page.locator(".notice.bad li").all_inner_texts() == [
        "Nobody in LOST has a score, so nobody there can be listed.",
        "The scores of SMALL are from 22 Mar, as data are awaited.",
        "LATE: No withdrawals after 1 March.",
    ]
    assert page.locator(".problems summary").inner_text().startswith("6 data problems")
    assert page.locator(".problems li").count() == 6
    assert "<stopped>" in page.locator(".problems").text_content()
    # The two days that SMALL is waiting for are not drawn as silence.
    assert page.get_by_role("img", name="Active on 0 of 33 days").count() == 2

    assert "Most at risk first" not in (site / "courses/LOST/index.html").read_text()
    assert "are from 22 Mar" in (site / "courses/SMALL/index.html").read_text()
    assert "LOST has no scores; SMALL has only old" in (site / "evidence.html").read_text()
    assert "already 3 days old" in report.write(ctx.settings, after(3)).read_text()
    for days, has_students in [(1, True), (366, False)]:
        later = report.write(ctx.settings, END + timedelta(days)).read_text()
        assert ("No course is running" in later, "small1" in later) == (True, has_students)


def test_a_first_term_says_what_is_not_yet_known(tmp_path, visit):
    ctx = university(tmp_path, SMALL)
    score(ctx, START, SMALL, level_assumed=True)
    site = night(ctx, START)
    assert "percentages are rough" in (site / "index.html").read_text()
    text = (site / "courses/SMALL/index.html").read_text()
    for words in ("only just begun", "only 2 students", "No click", "withdraw is not yet known"):
        assert words in text
    answers = visit(site / "evidence.html").locator(".answers li").all_inner_texts()
    assert ["not yet known" in answer for answer in answers] == [True] * 4 + [False]


def test_a_course_with_no_end_and_no_p_fail_claims_neither(tmp_path, visit):
    ctx = university(tmp_path, SMALL)
    score(ctx, SUNDAY, SMALL, p_fail=None)
    night(ctx, SUNDAY)
    ctx.db.connection.execute("ALTER TABLE published.courses ALTER end_date DROP NOT NULL")
    ctx.db.connection.execute("UPDATE published.courses SET end_date = NULL")
    publish(ctx.db, ctx.settings)
    page = visit(report.write(ctx.settings).parent / "courses/SMALL/index.html")
    assert shown(page) == ["007", "small1"]
    assert "the order goes by activity" in page.inner_text("#students")
    assert "%" not in page.inner_text("#students tbody")
    assert page.locator("td.risk-cell").first.inner_text() == "1st\nmost at risk of 2"


def test_a_report_shows_nothing_after_its_date(tmp_path, visit):
    (tmp_path / "contacts.csv").write_text("student_id,contacted_on\n")
    ctx = university(tmp_path, SMALL, '[outreach]\ncontacts = "contacts.csv"')
    add_clicks(ctx, "007", "SMALL", {SUNDAY: 3})
    piece = {"assessment_id": "essay", "kind": "assignment"}
    add(ctx, "assessments", **piece, due_on=after(1))
    score(ctx, SUNDAY, SMALL)
    before = contents(night(ctx, SUNDAY))

    add_clicks(ctx, "007", "SMALL", {after(1): 30})
    add(ctx, "assessments", **piece, student_id="007", due_on=after(9), known_from=after(1))
    add(ctx, "marks", assessment_id="essay", student_id="007", score=0.5, known_from=after(2))
    revise(ctx, "007", "SMALL", after(2), "withdrawn", after(-1))
    (tmp_path / "contacts.csv").write_text(f"student_id,contacted_on\nsmall1,{after(1)}\n")
    score(ctx, after(2), {("small1", "SMALL"): 0.5})
    page = visit(night(ctx, after(2)) / "index.html")
    assert shown(page) == ["007", "small1"]
    for words in ("Withdrew 23 Mar", "Reached 25 Mar", "0\nstill to contact"):
        assert words in page.inner_text("main")
    assert contents(report.write(ctx.settings, SUNDAY).parent) == before


def test_the_list_without_javascript_says_who_must_not_be_contacted(tmp_path):
    ctx = university(tmp_path, SMALL, '[outreach]\ncontacts = "contacts.csv"')
    score(ctx, SUNDAY, SMALL)
    night(ctx, SUNDAY)
    request = f"student_id,contacted_on,outcome\n007,{after(1)},do not contact\n"
    (tmp_path / "contacts.csv").write_text(request)
    score(ctx, after(1), SMALL)
    page = (night(ctx, after(1)) / "index.html").read_text()
    assert "<b>007 </b> in SMALL: Do not contact</li>" in page


def test_a_student_with_a_new_id_keeps_their_past_and_a_closed_course_is_gone(tmp_path, visit):
    ctx = university(tmp_path, {("new", "A"): 0.9, ("new", "SHUT"): 0.9})
    ids = pl.DataFrame({"student_id": ["old", "new"], "person_id": "old", "position": [0, 1]})
    ctx.db.insert("people", ids)
    score(ctx, after(-7), {("old", "A"): 0.2, ("old", "SHUT"): 0.2})
    score(ctx, SUNDAY, {("new", "A"): 0.9})
    ctx.db.connection.execute("UPDATE courses SET closed_on = ? WHERE module = 'SHUT'", [after(-1)])
    site = night(ctx, SUNDAY)
    assert [folder.name for folder in site.glob("courses/*")] == ["A"]
    page = visit(site / "index.html")
    page.get_by_label("Find any student").fill("old")
    page.get_by_role("link", name="new").click()
    page.get_by_role("img", name="Oldest first: 20%, 90%").wait_for()
    assert "cancelled or given a new code on 23 Mar" in page.inner_text("#student")


@pytest.mark.thorough
def test_a_reader_of_an_older_published_file_does_not_make_the_report_stale(tmp_path):
    ctx = university(tmp_path, SMALL)
    score(ctx, SUNDAY, SMALL)
    night(ctx, SUNDAY)
    with duckdb.connect(tmp_path / "published/stillhere.duckdb", read_only=True):
        score(ctx, after(7), SMALL)
        night(ctx, after(7))
        assert report.write(ctx.settings).parent.name == str(after(7))


@pytest.mark.thorough
def test_a_report_that_cannot_be_made_says_why(tmp_path):
    with pytest.raises(StillhereError, match="run `stillhere run` first"):
        report.write(settings_in(tmp_path))
    ctx = university(tmp_path, SMALL)
    score(ctx, SUNDAY, SMALL)
    night(ctx, SUNDAY)
    with pytest.raises(StillhereError, match=f"first date scored is {SUNDAY}"):
        report.write(ctx.settings, after(-1))
    shutil.rmtree(tmp_path / "reports")
    (tmp_path / "reports").touch()
    with pytest.raises(StillhereError, match="could not be written"):
        report.write(ctx.settings)
