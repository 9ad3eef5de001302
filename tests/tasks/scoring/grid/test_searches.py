from datetime import date

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.features.snapshots import running
from stillhere.tasks.scoring import grid
from stillhere.tasks.scoring.grid import nightly, searches
from stillhere.tasks.scoring.grid.choices import choice_for
from stillhere.tasks.scoring.grid.course import examine
from stillhere.tasks.settings.engagement import GridSettings
from stillhere.tasks.warehouse import ledger, results
from support.oulad import AS_OF, SETTINGS, save, write_oulad
from support.project import ingested, rows

SECOND_TERM = date(2014, 3, 1)
TABLES = ("grid_results", "grid_choice", "grid_posteriors")


def published(ctx, table):
    return ctx.db.connection.sql(f"FROM published.{table} ORDER BY ALL").pl()


def test_only_courses_that_have_finished_are_searched_and_on_those_still_enrolled(
    small, small_data
):
    grid.update(small, date(2014, 1, 19))
    assert all(published(small, table).is_empty() for table in TABLES)
    grid.update(small, date(2014, 1, 20))
    cells = published(small, "grid_results")
    assert set(cells["course_id"]) == {"AAA-2013J", "BBB-2013J"}
    assert set(cells["recipe"]) == {"active_days", "clicks"}
    assert set(cells["duration"]) == set(range(7, 113, 7))
    assert cells["converged"].all()
    assert set(published(small, "grid_choice")["module"]) == {"AAA", "BBB", None}
    students = (
        pl.read_parquet(small_data / "studentRegistration.parquet")
        .join(pl.read_parquet(small_data / "studentInfo.parquet"), "id_student")
        .filter(code_module="AAA", code_presentation="2013J")
        .filter(pl.col("date_unregistration").fill_null(999) > 48)
    )
    week_7 = cells.filter(course_id="AAA-2013J", week=7)
    assert set(week_7["students"]) == {len(students)}
    assert set(week_7["failures"]) == {(students["final_result"] != "Pass").sum()}


@pytest.mark.thorough
@pytest.mark.parametrize(("rule", "merit"), [("early_recall", "early_recall"), ("paper", "recall")])
def test_a_module_with_one_course_takes_that_courses_best_cell(small, rule, merit):
    small.settings = small.settings.model_copy(update={"grid": GridSettings(rule=rule)})
    grid.update(small, SECOND_TERM)
    best = published(small, "grid_results").filter(course_id="AAA-2013J").sort(merit, "auroc")[-1]
    choice = published(small, "grid_choice").filter(module="AAA")
    assert choice.select("recommended_week", merit, "auroc").row(0) == pytest.approx(
        best.select("week", merit, "auroc").row(0)
    )
    assert choice["rule"].item() == rule


@pytest.mark.thorough
def test_the_order_of_dates_does_not_matter_and_nothing_is_done_twice(small, monkeypatch):
    grid.update(small, AS_OF)
    expected = [published(small, table) for table in TABLES]
    ledger.outdate(small.db, results.SCORING)
    for table in TABLES:
        rows(small, f"DELETE FROM published.{table}")
    grid.update(small, SECOND_TERM)
    grid.update(small, AS_OF)
    monkeypatch.setattr(searches, "_search_course", None)
    monkeypatch.setattr(nightly, "_sample", None)
    ledger.drop_spent(small.db, date(2015, 1, 1))
    for day in (SECOND_TERM, date(2015, 1, 1)):
        grid.update(small, day)
        choice_for(small, running(small.db, day))
    for table, first in zip(TABLES, expected, strict=True):
        assert_frame_equal(published(small, table), first, check_exact=True)


@pytest.mark.thorough
def test_changed_results_redo_the_search_and_a_new_module_takes_the_pooled_choice(tmp_path):
    data, project = tmp_path / "data", tmp_path / "project"
    tables = write_oulad(data, students=60, presentations=("2013J", "2014B"))
    for name in set(tables) - {"studentAssessment"}:
        new = (pl.col("code_module") == "BBB") & (pl.col("code_presentation") == "2014B")
        tables[name] = tables[name].with_columns(
            code_module=pl.when(new).then(pl.lit("NEW")).otherwise("code_module")
        )
    save(data, tables)
    with ingested(project, SETTINGS.format(path=data)) as ctx:
        grid.update(ctx, SECOND_TERM)
        before, choices = published(ctx, "grid_results"), published(ctx, "grid_choice")
        taken = choice_for(ctx, running(ctx.db, SECOND_TERM)).sort("module")
        expected = choices.filter(pl.col("module").ne_missing("BBB")).sort(
            "module", nulls_last=True
        )
        assert (
            taken.select("recipe", "threshold").rows()
            == expected.select("recipe", "threshold").rows()
        )

    swapped = pl.col("final_result").replace({"Pass": "Fail", "Fail": "Pass"})
    tables["studentInfo"] = tables["studentInfo"].with_columns(
        final_result=pl.when(code_module="AAA").then(swapped).otherwise("final_result")
    )
    save(data, tables)
    with ingested(project) as ctx:
        grid.update(ctx, SECOND_TERM)
        after = published(ctx, "grid_results")
    assert not after.filter(course_id="AAA-2013J").equals(before.filter(course_id="AAA-2013J"))
    assert after.filter(course_id="BBB-2013J").equals(before.filter(course_id="BBB-2013J"))


@pytest.mark.thorough
def test_one_course_gets_a_posterior_for_each_student_at_its_best_cell(small):
    found = examine(small, "AAA-2013J", AS_OF)
    students, week = published(small, "student_posteriors"), found.choices["early_recall"].week
    assert found.posterior.converged
    assert set(students["week"]) == {week}
    assert len(students) == published(small, "grid_results").filter(week=week)["students"][0]
    assert (students["mode"] <= students["high"]).all()
    assert (students["low"] <= students["draws"].list.median() + 1e-6).all()
    assert {"r", "alpha", "s", "beta", "p_alive"} == set(
        published(small, "grid_posteriors")["quantity"]
    )


@pytest.mark.parametrize(
    ("course_id", "message"),
    [("aaa-2013j", "did you mean AAA-2013J"), ("AAA-2014J", "runs until 2015-01-20")],
)
def test_a_course_that_cannot_be_examined_is_explained(small, course_id, message):
    with pytest.raises(SettingsError, match=message):
        examine(small, course_id, AS_OF)
