import re

import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from typer.testing import CliRunner

from stillhere.flows.cli import app
from stillhere.flows.demo import demo
from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.simulation import AS_OF, simulate
from support.command import stillhere
from support.project import copied
from support.university import SMALL_DEMO

KEY = ["course_id", "student_id"]


def published(folder, table):
    with duckdb.connect(folder / "published/stillhere.duckdb", read_only=True) as db:
        return db.table(table).pl()


def test_the_demo_finds_the_true_clicks_shows_the_list_and_can_be_repeated(tmp_path, demo_project):
    folder, output = demo_project
    scores = published(folder, "student_scores").filter(as_of=AS_OF)

    first = published(folder, "outreach_list").filter(as_of=AS_OF, position=1).row(0, named=True)
    assert first["student_id"] in output
    assert first["why_now"][0] in output
    assert str(folder / "published/stillhere.duckdb") in output
    assert str(folder / f"reports/{AS_OF}/index.html") in output
    assert output.rstrip().endswith(f"web --config {folder / 'stillhere.toml'}")
    shown = stillhere(folder, "messages").out
    assert shown.count("Subject: ") == len(published(folder, "messages")) > 0
    assert not re.search(r"(?i)risk|rank|chance|%", shown)
    assert set(scores["status"]) >= {"scored", "course_not_on_lms"}

    truth = simulate(tmp_path / "truth", SMALL_DEMO)
    matched = truth.enrolments.filter(account="ordinary").join(
        scores.filter(status="scored"), on=KEY, how="semi"
    )
    in_term = pl.col("date") >= SMALL_DEMO.terms[-1].start
    found = published(folder, "daily_activity").select(truth.clicks.columns)
    assert matched.height > 80
    assert_frame_equal(
        found.filter(in_term).join(matched, on=KEY, how="semi"),
        truth.clicks.filter(in_term).join(matched, on=KEY, how="semi"),
        check_row_order=False,
        check_dtypes=False,
    )

    folder = copied(folder, tmp_path / "again")
    demo(folder, SMALL_DEMO)
    again = published(folder, "student_scores").filter(as_of=AS_OF)
    assert_frame_equal(again.drop("run_id").sort(KEY), scores.drop("run_id").sort(KEY))


@pytest.mark.parametrize("arguments", [[], ["demo"], ["--config", "demo/stillhere.toml"]])
def test_the_command_refuses_a_folder_of_the_users(tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "demo").mkdir()
    (tmp_path / "demo/thesis.txt").touch()
    with pytest.raises(SettingsError, match="demo exists and is not an earlier demo"):
        CliRunner().invoke(app, ["demo", *arguments], catch_exceptions=False)


def test_the_command_refuses_a_config_outside_its_folder(tmp_path):
    result = CliRunner().invoke(app, ["demo", str(tmp_path), "--config", "other.toml"])
    assert result.exit_code == 2
    assert "leave --config out" in result.output
