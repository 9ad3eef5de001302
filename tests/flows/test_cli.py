import io
import json
import re
import subprocess
import sys
import tomllib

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
    # A night that trains nothing does without it.
    assert "sklearn" not in imported_by("import stillhere.flows.nightly")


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


def test_init_is_told_the_platform_or_asks_a_terminal(tmp_path, monkeypatch):
    assert (
        "did you mean canvas?" in stillhere(tmp_path, "init", "--platform", "canva", status=2).err
    )
    terminal = io.StringIO("Canvas\nBanner\neurope/paris\n96%\n")
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", terminal)
    stillhere(tmp_path, "init")
    written = tomllib.loads((tmp_path / "stillhere.toml").read_text())
    assert (written["timezone"], written["sources"]["records"]["kind"]) == (
        "Europe/Paris",
        "banner",
    )
    assert written["risk"] == {"pass_rate": 0.96}
    assert "canvas; correct the source's path" in stillhere(tmp_path, "check", status=1).err


@pytest.mark.parametrize(("typed", "rate"), [("48", 0.48), ("0,875", 0.875), ("Results", None)])
def test_init_takes_a_pass_rate_or_asks_for_past_results(tmp_path, typed, rate):
    for wrong in ("100%", "1", "most", "nan"):
        assert "such as 85%" in stillhere(tmp_path, "init", "--pass-rate", wrong, status=2).err
    said = stillhere(tmp_path, "init", "--pass-rate", typed).out
    written = tomllib.loads((tmp_path / "stillhere.toml").read_text())
    assert written.get("risk", {}).get("pass_rate") == rate
    assert ("Include a past term's results" in said) == (rate is None)


def test_init_writes_settings_that_check_can_read(tmp_path, monkeypatch):
    monkeypatch.setattr("tzlocal.get_localzone_name", lambda: "America/Chicago")
    stillhere(tmp_path, "init")
    written = tomllib.loads((tmp_path / "stillhere.toml").read_text())
    assert (written["timezone"], written["report"]) == ("America/Chicago", {"titles": True})
    assert written["sources"]["records"]["kind"] == "registrar"
    faults = stillhere(tmp_path, "check", status=1).err
    assert "exports/moodle" in faults and "exports/records" in faults


@pytest.mark.parametrize(("system", "kinds"), [("none", []), ("jade", ["jade"])])
def test_a_registrar_that_is_named_replaces_the_platforms_own(tmp_path, system, kinds):
    stillhere(tmp_path, "init", "--platform", "sakai", "--registrar", system)
    sources = tomllib.loads((tmp_path / "stillhere.toml").read_text())["sources"]
    assert [source["kind"] for source in sources.values()] == ["events", "coursework", *kinds]


@pytest.mark.thorough
def test_check_shows_the_funnel_and_changes_nothing(tmp_path, small_data):
    (tmp_path / "stillhere.toml").write_text(SETTINGS.format(path=small_data))
    assert re.search(r"All 6 +720 +720 +720 +720 +71\d", stillhere(tmp_path, "check").out)
    found = json.loads(stillhere(tmp_path, "check", "--json", "--as-of", AS_OF).out)
    assert (found["ok"], found["funnel"]["students"], len(found["courses"])) == (True, 720, 6)
    assert [path.name for path in tmp_path.iterdir()] == ["stillhere.toml"]


# Schedulers and dashboards are written against these names.
PROMISED_OPTIONS = {
    "demo": "",
    "init": "",
    "check": "--json",
    "run": "--as-of",
    "backfill": "--from --to --every",
    "grid": "--course",
    "evaluate": "",
    "report": "--as-of",
    "serve": "",
    "status": "--json",
}
PROMISED_COLUMNS = {
    "student_scores": "as_of course_id student_id status frequency recency duration clicks "
    "days_since_active last_active_date p_alive p_alive_low p_alive_high expected_active_days_14d "
    "p_engaged p_withdraw_28d p_fail risk_rank reasons method run_id",
    "daily_activity": "course_id student_id date clicks",
    "courses": "course_id module term",
    "latest_scores": "course_id student_id days_stale",
    "course_fits": "as_of course_id model parameters log_likelihood method converged",
    "dropout_curves": "course_id",
    "withdrawal_forecast": "course_id",
    "grid_results": "course_id recipe",
    "grid_choice": "module",
    "model_metrics": "model_version metric",
    "feature_importance": "model_version feature",
    "fairness_audit": "model_version",
    "outreach_list": "as_of student_id",
    "runs": "run_id",
    "data_quality": "run_id",
}


def test_every_promised_name_exists_and_every_column_has_a_comment(scored_project):
    for command, options in PROMISED_OPTIONS.items():
        found = {name for option in COMMANDS[command].params for name in option.opts}
        assert set(options.split()) <= found
    columns = query(scored_project, "FROM duckdb_columns() WHERE NOT internal")
    for table, names in PROMISED_COLUMNS.items():
        assert set(names.split()) <= set(columns.filter(table_name=table)["column_name"])
    assert columns["comment"].null_count() == 0
