import polars as pl
import pytest
from typer.testing import CliRunner

from stillhere.flows.cli import app
from stillhere.flows.study import write_study
from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.models.survival import study


@pytest.mark.world
def test_the_command_writes_every_cell_as_one_process_would(tmp_path):
    output = tmp_path / "study.csv"
    arguments = ["--repetitions", "2", "--bayes-repetitions", "0", "--processes", "2"]
    result = CliRunner().invoke(app, ["study", *arguments, "--output", str(output)])
    assert result.exit_code == 0
    assert "bathtub" in result.output
    rows = pl.read_csv(output)
    assert len(rows) == 4 * 11 * 6
    alone = study.run(study.cells(2, 0)[-1])
    assert rows["rmse"].tail(6).to_list() == [*alone.rmse, alone.overall_rmse]


def test_mistakes_are_refused_before_any_work(tmp_path):
    taken = tmp_path / "grades.csv"
    taken.write_text("kept")
    for cells, output, message in [
        (study.cells(1000, 0), taken, "exists already"),
        (study.cells(1000, 0), tmp_path / "absent" / "study.csv", "not a writable folder"),
        (study.cells(0, 0), tmp_path / "study.csv", "repetitions are 0"),
    ]:
        with pytest.raises(SettingsError, match=message):
            write_study(cells, output, None)
    assert taken.read_text() == "kept"
