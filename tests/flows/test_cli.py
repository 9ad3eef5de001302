import json
import re
import subprocess
import sys

import pytest
import typer

from stillhere.flows.cli import app
from support.command import query, stillhere
from support.oulad import AS_OF, SETTINGS

COMMANDS = typer.main.get_command(app).commands
HEAVY = {"prefect", "duckdb", "polars", "numpy", "sklearn", "great_expectations", "pydantic"}


def imported_by(statement):
    code = f"import sys; {statement}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_the_command_line_and_the_models_import_only_what_they_need():
    assert not imported_by("import stillhere.flows.cli") & HEAVY
    assert not imported_by("from stillhere.tasks.models import EWW, ParetoNBD") & {
        "prefect",
        "duckdb",
    }


@pytest.mark.parametrize("command", sorted(COMMANDS.keys() - {"study"}))
def test_each_command_has_help_and_takes_a_config(tmp_path, command):
    assert "--config" in stillhere(tmp_path, command, "--help").out


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("run --config absent.toml", "There is no absent.toml"),
        ("run --as-of 18/11/2014", "write it like 2014-11-18"),
        ("run --as-of 2999-01-01", "in the future"),
        ("backfill --from 2014-11-18 --to 2014-11-01", "swap the two"),
        ("backfill --from 2014-11-01 --to 2014-11-18 --every 0", "1 or more"),
        ("accept freshness --source uo", "use one of ou"),
        ("init", "already exists"),
        ("rnu", "No such command"),
    ],
)
def test_wrong_usage_exits_2_and_writes_nothing(tmp_path, arguments, expected):
    (tmp_path / "stillhere.toml").write_text(SETTINGS.format(path="data"))
    assert expected in stillhere(tmp_path, *arguments.split(), status=2).err
    assert [path.name for path in tmp_path.iterdir()] == ["stillhere.toml"]


def test_init_writes_settings_that_check_can_read(tmp_path):
    stillhere(tmp_path, "init")
    assert "exports/moodle" in stillhere(tmp_path, "check", status=1).err


def test_check_shows_the_funnel_and_changes_nothing(tmp_path, small_data):
    (tmp_path / "stillhere.toml").write_text(SETTINGS.format(path=small_data))
    assert re.search(r"All 6 +720 +720 +720 +720 +71\d", stillhere(tmp_path, "check").out)
    found = json.loads(stillhere(tmp_path, "check", "--json", "--as-of", AS_OF).out)
    assert (found["ok"], found["funnel"]["students"], len(found["courses"])) == (True, 720, 6)
    assert [path.name for path in tmp_path.iterdir()] == ["stillhere.toml"]


def test_every_name_in_the_contract_exists(shared, scored_project):
    contract = (shared / "CONTRACT.md").read_text()
    for command, rest in re.findall(r"^\| `stillhere (\w+)([^`]*)`", contract, re.MULTILINE):
        options = {name for option in COMMANDS[command].params for name in option.opts}
        assert set(re.findall(r"--[\w-]+", rest)) <= options

    tables = contract.split("## Published tables")[1].split("## Python")[0]
    first_cells = "".join(re.findall(r"^\| (`.*?) \|", tables, re.MULTILINE))
    columns = query(
        scored_project,
        "SELECT table_name, column_name, comment FROM duckdb_columns() WHERE NOT internal",
    )
    names = set(re.findall(r"`(\w+)`", first_cells))
    assert len(names) > 30
    assert names <= {*columns["table_name"], *columns["column_name"]}
    assert columns["comment"].null_count() == 0


def test_the_contracts_example_settings_load(shared, tmp_path):
    from stillhere.tasks.settings import load_settings

    example = (shared / "CONTRACT.md").read_text().split("```toml")[1].split("```")[0]
    (tmp_path / "stillhere.toml").write_text(example)
    assert len(load_settings(tmp_path / "stillhere.toml").sources) == 5
