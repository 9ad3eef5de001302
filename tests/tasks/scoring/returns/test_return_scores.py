"""On six simulated years of whole terms."""

from dataclasses import replace
from datetime import timedelta

import polars as pl
import pytest
from polars import col
from sklearn.metrics import roc_auc_score

from stillhere.tasks.simulation import TINY, careers
from stillhere.tasks.simulation.clock import day_number
from stillhere.tasks.simulation.university import LAST_DAY
from stillhere.tasks.simulation.world import World
from support.command import query
from support.nights import run_night
from support.project import ingested
from support.registrar_only import SOURCES, scored

UNIVERSITY = replace(TINY, students=1200, finished_terms=0, earlier_years=6)
TERM, NEXT = UNIVERSITY.terms[-1], UNIVERSITY.next_term
MID_TERM, ENROLLING, GRADED = TERM.day(40), TERM.day(118), TERM.day(146)
COURSES = [f"ART10{n}-{TERM.name}" for n in range(4)]


@pytest.fixture(scope="module")
def drawn():
    return careers.draw_careers(World.draw(UNIVERSITY))


@pytest.fixture(scope="module")
def truth(drawn):
    back = drawn.filter(term=NEXT.name)["student_id"].implode()
    kept = col("graduates") | col("student_id").is_in(back)
    return drawn.filter(term=TERM.name).select("student_id", "graduates", "p_leave", kept=kept)


def export(folder, drawn, day):
    careers.term_extract(drawn, day_number(day)).write_csv(folder / "records.csv")
    careers.awards(drawn, day_number(day)).write_csv(folder / "degrees.csv")
    calendar = "".join(
        f"[terms.{term.name}]\nstart = {term.start}\nend = {term.day(LAST_DAY)}\n"
        for term in careers.terms_of(UNIVERSITY)
    )
    (folder / "stillhere.toml").write_text(SOURCES + calendar)


@pytest.fixture(scope="module")
def ctx(tmp_path_factory, drawn):
    """With the exports of the next term, so that each date could see its future."""
    export(folder := tmp_path_factory.mktemp("returns"), drawn, NEXT.day(60))
    with ingested(folder) as ctx:
        yield ctx


def table(ctx, name, day):
    rows = ctx.db.connection.table(f"published.{name}").pl()
    return rows.filter(as_of=day) if "as_of" in rows.columns else rows


def scores(ctx, day):
    scored(ctx, day)
    return table(ctx, "return_scores", day)


def test_it_is_calibrated_before_the_results_and_sharper_with_them(ctx, truth):
    before, after = (scores(ctx, day).join(truth, "student_id") for day in (MID_TERM, GRADED))
    assert len(before) == len(after) == len(truth)
    assert set(before["basis"]) == {"record"}
    assert before["p_return"].mean() == pytest.approx(1 - truth["p_leave"].mean(), abs=0.025)
    assert after.select((col("p_return") + col("p_leave") - 1).abs().mean()).item() < 0.06
    areas = [roc_auc_score(rows["kept"], rows["p_return"]) for rows in (before, after)]
    assert 0.58 < areas[0] < areas[1] - 0.03
    assert after.filter("graduates").select("p_return", "basis").unique().rows() == [
        (1, "graduated")
    ]
    lowest = after.sort("p_return")["reasons"].head(20)
    assert all("of this term's load" in reasons[0] for reasons in lowest)


def test_the_forecast_adds_up_and_has_the_past_rates(ctx, drawn, truth):
    total = scores(ctx, MID_TERM)["p_return"].sum()
    forecast = table(ctx, "return_forecast", MID_TERM)
    sums = forecast.group_by("group_by").agg(pl.sum("expected"))
    groups = ["all", "cohort", "programme", "faculty"]
    assert dict(sums.rows()) == pytest.approx(dict.fromkeys(groups, total))
    whole = forecast.row(by_predicate=col("group_by") == "all", named=True)
    assert whole["expected_low"] <= truth["kept"].sum() <= whole["expected_high"]
    assert whole["past_terms"] == [f"{year}S1" for year in range(18, 24)]

    entry = drawn.with_columns(cohort=col("term").min().over("student_id"))
    last_year = entry.filter(term="23S1", cohort="22S2")
    back = drawn.filter(term="23S2")["student_id"].implode()
    rate = last_year.select((col("graduates") | col("student_id").is_in(back)).mean()).item()
    assert forecast.filter(group_name="23S2")["last_year_rate"].item() == pytest.approx(rate)


def test_the_late_are_named_once_most_have_enrolled_but_not_those_who_are_finishing(ctx, truth):
    early = scores(ctx, NEXT.day(-58))
    assert early["enrolled_next"].any()
    assert not early["not_yet_enrolled"].any()
    rows = scores(ctx, ENROLLING).join(truth, "student_id")
    assert not rows.filter("enrolled_next")["not_yet_enrolled"].any()
    assert rows.remove("kept")["not_yet_enrolled"].mean() > 0.85
    assert rows.filter("graduates")["not_yet_enrolled"].mean() < 0.1


def test_a_date_gets_the_same_rows_from_its_own_exports_and_without_anything_kept(
    ctx, drawn, tmp_path
):
    def rows(ctx):
        scored(ctx, ENROLLING)
        tables = ("student_terms", "return_scores", "return_forecast")
        return [sorted(table(ctx, name, ENROLLING).rows(), key=str) for name in tables]

    scored(ctx, NEXT.day(30))
    export(tmp_path, drawn, ENROLLING)
    with ingested(tmp_path) as then:
        assert rows(ctx) == rows(then)


@pytest.mark.thorough
def test_in_term_it_follows_p_fail_but_not_a_level_that_is_assumed(drawn, truth, tmp_path):
    export(tmp_path, drawn, MID_TERM)
    students = truth.select("student_id").head(300).with_row_index()
    taken = students.join(pl.DataFrame({"course_id": COURSES}), how="cross")
    taken.select("student_id", "course_id", credits=15).write_csv(
        tmp_path / f"records_{MID_TERM}.csv"
    )

    def with_p_fail(ctx, p_fail, *, assumed=False, day=MID_TERM):
        rows = taken.select("student_id", "course_id", p_fail=p_fail).with_columns(
            as_of=MID_TERM,
            status=pl.lit("scored"),
            duration=1,
            level_assumed=assumed,
            run_id=pl.lit("run"),
        )
        ctx.db.refill("published.student_scores", rows)
        return scores(ctx, day).join(students, "student_id").sort("index")

    with ingested(tmp_path) as ctx:
        safe, doomed = with_p_fail(ctx, 0.01), with_p_fail(ctx, 0.99)
        assert set(safe["basis"]) == {"courses"}
        assert (safe["p_return"] >= doomed["p_return"]).all()
        assert safe["p_return"].mean() > doomed["p_return"].mean() + 0.2
        assert doomed["reasons"][0][0] == f"A chance of 99% of not passing {COURSES[0]}"
        # It stands while no newer p_fail comes.
        later = with_p_fail(ctx, 0.99, day=MID_TERM + timedelta(10))
        assert later["p_return"].mean() == pytest.approx(doomed["p_return"].mean(), abs=0.01)

        odds = pl.when(col("index") % 10 == 0).then(5.0).otherwise(0.1)
        low, high = (with_p_fail(ctx, n * odds / (1 + n * odds), assumed=True) for n in (0.2, 5))
        assert low["p_return"].to_list() == pytest.approx(high["p_return"].to_list(), abs=1e-6)
        assert high["reasons"][0][0] == f"More at risk than most in {COURSES[0]}"
        assert not any("chance" in text for text in high["reasons"].explode().drop_nulls())


@pytest.mark.thorough
def test_a_night_runs_with_only_a_registrar(drawn, truth, tmp_path):
    export(tmp_path, drawn, MID_TERM)
    (tmp_path / f"records_{MID_TERM}.csv").write_text(f"student_id,course_id\nx,{COURSES[0]}\n")
    record = run_night(tmp_path, MID_TERM)
    assert (record.status, record.problems) == ("succeeded", [])
    assert query(tmp_path, "SELECT count(*) FROM return_scores").item() == len(truth) + 1
    assert query(tmp_path, "SELECT course_id, students FROM course_health").rows() == [
        (COURSES[0], 1)
    ]
    assert (tmp_path / "reports" / str(MID_TERM) / "index.html").exists()
