import json
import os
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from stillhere.tasks.delivery.publish import publish
from support.command import stillhere
from support.published import add_night, project

DBT = Path(os.environ.get("STILLHERE_DBT", Path(sys.prefix) / "dbt" / "bin" / "dbt"))
PROJECT = "name: analytics\nprofile: analytics\nflags: {send_anonymous_usage_stats: false}\n"
PROFILE = """
analytics:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: analytics.duckdb
      attach: [{path: published/stillhere.duckdb, read_only: true}]
"""
# In one process, since dbt takes seconds to import.
TEST_AND_FRESHNESS = """
from dbt.cli.main import dbtRunner
for command in ["test"], ["source", "freshness"]:
    dbtRunner().invoke(command)
"""


def test_the_schema_is_the_one_that_the_settings_publish_to(tmp_path):
    project(tmp_path, '[publish]\npostgres_url_env = "URL"\npostgres_schema = "early"\n')
    assert "\n  schema: early\n" in stillhere(tmp_path, "dbt").out


@pytest.mark.skipif(not DBT.exists(), reason="needs dbt, which `make test-all` installs")
@pytest.mark.world
def test_dbt_finds_a_repeated_key_and_a_missed_night(tmp_path):
    ctx = project(tmp_path)
    add_night(ctx.db, 0)
    ctx.db.connection.execute(
        "UPDATE published.runs SET finished_at = (now() AT TIME ZONE 'UTC') - INTERVAL 30 HOUR"
    )
    publish(ctx.db, ctx.settings)
    with duckdb.connect(tmp_path / "published" / "stillhere.duckdb") as published:
        published.execute("INSERT INTO daily_activity FROM daily_activity LIMIT 1")
    (tmp_path / "dbt_project.yml").write_text(PROJECT)
    (tmp_path / "profiles.yml").write_text(PROFILE)
    (tmp_path / "models").mkdir()
    sources = stillhere(tmp_path, "dbt", "--database", "stillhere").out
    (tmp_path / "models" / "sources.yml").write_text(sources)

    command = [DBT.with_name("python"), "-c", TEST_AND_FRESHNESS]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "deprecat" not in done.stdout.lower(), done.stdout

    def statuses(writes):
        assert (tmp_path / "target" / writes).exists(), done.stdout + done.stderr
        results = json.loads((tmp_path / "target" / writes).read_text())["results"]
        return {result["unique_id"].split(".")[2]: result["status"] for result in results}

    tests = statuses("run_results.json")
    assert tests.pop("stillhere_daily_activity_key") == "fail"
    assert tests["stillhere_latest_scores_key"] == "pass"
    assert set(tests.values()) == {"pass"}
    assert statuses("sources.json") == {"stillhere": "warn"}
    parsed = json.loads((tmp_path / "target" / "manifest.json").read_text())["sources"].values()
    assert all(column["description"] for table in parsed for column in table["columns"].values())
