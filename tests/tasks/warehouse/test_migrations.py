import shutil

import duckdb
import pytest

from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.warehouse import Warehouse, migrations


@pytest.fixture
def stored(tmp_path):
    path = tmp_path / "warehouse" / "stillhere.duckdb"
    with Warehouse.open(path) as db:
        db.connection.execute("INSERT INTO state VALUES ('kept', '1')")
    return path


def add_step(tmp_path, monkeypatch, text):
    steps = shutil.copytree(migrations.FOLDER, tmp_path / "steps")
    (steps / f"{migrations.latest_version() + 1:04d}_test.sql").write_text(text)
    monkeypatch.setattr(migrations, "FOLDER", steps)


def test_a_migration_keeps_the_rows_and_backs_the_file_up_first(stored, tmp_path, monkeypatch):
    old = migrations.latest_version()
    add_step(tmp_path, monkeypatch, "UPDATE state SET value = '7'")
    with Warehouse.open(stored) as db:
        assert db.connection.table("state").fetchall() == [("kept", "7")]
    with duckdb.connect(tmp_path / "backups" / f"format-{old}.duckdb") as backup:
        assert migrations.stored_version(backup) == old
        assert backup.table("state").fetchall() == [("kept", "1")]


def test_a_migration_that_fails_changes_nothing(stored, tmp_path, monkeypatch):
    add_step(tmp_path, monkeypatch, "DELETE FROM state; SELECT error('broken')")
    with pytest.raises(duckdb.Error):
        Warehouse.open(stored)
    monkeypatch.undo()
    with Warehouse.open(stored) as db:
        assert db.has_rows("state")


def test_a_warehouse_from_a_newer_version_is_refused(stored):
    with Warehouse.open(stored) as db:
        db.connection.execute("UPDATE schema_version SET version = 999")
    with pytest.raises(StillhereError, match=r"newer stillhere.*Upgrade"):
        Warehouse.open(stored)


def test_every_column_of_every_table_is_described():
    with Warehouse.in_memory() as db:
        bare = db.connection.sql(
            "SELECT table_name, column_name FROM duckdb_columns() "
            "SEMI JOIN duckdb_tables() USING (table_oid) WHERE coalesce(comment, '') = ''"
        )
        assert bare.fetchall() == []
