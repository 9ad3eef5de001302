import shutil

import duckdb
import pytest

from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.warehouse import Warehouse, migrations, schema
from support import blank
from support.warehouse import layout


@pytest.fixture
def stored(tmp_path):
    path = tmp_path / "warehouse" / "stillhere.duckdb"
    with blank.on_disk(path) as db:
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


def test_what_a_migration_deletes_is_gone_from_the_file(stored, tmp_path, monkeypatch):
    with Warehouse.open(stored) as db:
        db.connection.execute("INSERT INTO state VALUES ('secret', '1')")
    assert b"secret" in stored.read_bytes()
    add_step(tmp_path, monkeypatch, "DELETE FROM state WHERE key <> 'kept'")
    Warehouse.open(stored).connection.close()
    assert b"secret" not in stored.read_bytes()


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


def test_no_two_migrations_share_a_number():
    assert len(migrations.steps()) == len(list(migrations.FOLDER.glob("*.sql")))


@pytest.mark.thorough
def test_several_migrations_take_one_backup(stored, tmp_path, monkeypatch):
    add_step(tmp_path, monkeypatch, "UPDATE state SET value = '7'")
    (migrations.FOLDER / f"{migrations.latest_version() + 1:04d}_more.sql").write_text("SELECT 1")
    Warehouse.open(stored).connection.close()
    assert len(list((tmp_path / "backups").iterdir())) == 1


@pytest.mark.thorough
def test_order_types_views_and_descriptions_come_from_the_schema(stored, tmp_path, monkeypatch):
    step = """DROP VIEW checkpoints; DROP TABLE state;
        CREATE TABLE state AS SELECT '1' AS value, 'kept' AS key"""
    add_step(tmp_path, monkeypatch, step)
    with Warehouse.open(stored) as db, Warehouse.in_memory() as fresh:
        assert layout(db.connection) == layout(fresh.connection)
        assert db.connection.table("state").fetchall() == [("kept", "1")]


def test_every_column_is_described_and_every_key_names_columns():
    with Warehouse.in_memory() as db:
        db.connection.execute("CREATE SCHEMA staged")
        for table in schema.in_layer("staged"):
            table.create(db.connection)
        for table in schema.definitions():
            columns = db.connection.sql(f"FROM {table.name}").columns
            assert set(table.key) <= set(columns), table.name
            assert table.kind == "VIEW" or list(table.columns) == columns, table.name
