"""Running the command line, and reading what it published."""

import io
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import duckdb
import pytest

from stillhere.flows.cli import main

STILLHERE = str(Path(sys.executable).with_name("stillhere"))
# These say how and when rows were made, so two runs never agree on them.
RUN_TABLES = ("runs", "data_quality", "run_settings", "issued_dates", "replaced_rows")
OUTREACH = ("outreach", "enrolment_checks", "message")


@dataclass
class Done:
    status: int
    out: str
    err: str


def stillhere(folder, *arguments, status=0):
    """Run a command in this process, whose flows all share one temporary Prefect server."""
    out, err = io.StringIO(), io.StringIO()
    with (
        chdir(folder),
        patch.object(sys, "argv", ["stillhere", *map(str, arguments)]),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as exit,
    ):
        main()
    done = Done(exit.value.code, out.getvalue(), err.getvalue())
    assert status is None or done.status == status, done
    return done


def query(folder, sql, *parameters):
    with duckdb.connect(folder / "published" / "stillhere.duckdb", read_only=True) as db:
        return db.sql(sql, params=parameters).pl()


def results(folder):
    """Every published table but the runs' own and outreach, without run ids."""
    with duckdb.connect(folder / "published" / "stillhere.duckdb", read_only=True) as db:
        return {
            table: db.sql(f"SELECT COLUMNS(lambda c: c <> 'run_id') FROM {table} ORDER BY ALL").pl()
            for (table,) in db.sql("SHOW TABLES").fetchall()
            if table not in RUN_TABLES and not table.startswith(OUTREACH)
        }


def differing(first, second):
    assert first.keys() == second.keys()
    return [table for table in first if not first[table].equals(second[table])]
