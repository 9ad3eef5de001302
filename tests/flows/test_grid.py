import shutil
from datetime import date

import duckdb
import pytest

from stillhere.flows.grid import search
from support.oulad import AS_OF

pytestmark = pytest.mark.thorough


def test_the_command_shows_and_publishes_one_course_or_all(small_project, tmp_path, capsys):
    project = shutil.copytree(small_project, tmp_path / "project")
    config = project / "stillhere.toml"

    search(config, None, date(2013, 12, 1))
    assert "No course had finished" in capsys.readouterr().out

    search(config, "AAA-2014B", AS_OF)
    shown = capsys.readouterr().out
    assert "The early_recall rule (in force) chooses week" in shown
    assert "The paper rule chooses week" in shown
    assert "Log-evidence" in shown

    search(config, None, date(2014, 3, 1))
    assert "All courses" in capsys.readouterr().out
    with duckdb.connect(project / "published" / "stillhere.duckdb", read_only=True) as reader:
        searched = reader.sql("SELECT DISTINCT course_id FROM grid_results ORDER BY 1").fetchall()
        sampled = reader.sql("SELECT DISTINCT course_id FROM student_posteriors").fetchall()
    assert searched == [("AAA-2013J",), ("AAA-2014B",), ("BBB-2013J",)]
    assert sampled == [("AAA-2014B",)]
