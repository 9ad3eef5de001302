"""A project folder taken as far as the core tables, without Prefect."""

import shutil
from contextlib import contextmanager
from datetime import date
from unittest.mock import patch

from stillhere.flows.config import load_settings
from stillhere.flows.ingest import ingest
from stillhere.flows.session import Steps
from stillhere.tasks.base import suites
from stillhere.tasks.context import Context
from stillhere.tasks.core import meaning
from stillhere.tasks.ingest.staging import staging
from stillhere.tasks.operations.maintenance import erasure, integrity
from stillhere.tasks.warehouse import forgotten
from support import blank, screen

TODAY = date(2026, 6, 15)


def copied(project, folder):
    """A copy of a project, whose first command is spared reading every block of the warehouse."""
    shutil.copytree(project, folder, symlinks=True, dirs_exist_ok=True)
    integrity.note_closed(load_settings(folder / "stillhere.toml"))
    return folder


@contextmanager
def opened(folder):
    """A Context on the folder's warehouse as it is."""
    settings = load_settings(folder / "stillhere.toml")
    with blank.on_disk(settings.warehouse_file) as db:
        yield Context(db, settings)


@contextmanager
def ingested(folder, toml_text=None, today=TODAY, *, is_plausible=False):
    """Write the settings, if given, and ingest. Use it again on a folder for the next night.

    Few tests' rows look like a university, so the gate on meaning judges only those said to.
    """
    folder.mkdir(parents=True, exist_ok=True)
    if toml_text is not None:
        (folder / "stillhere.toml").write_text(toml_text, encoding="utf-8")
    with opened(folder) as ctx:
        judge = meaning.judge if is_plausible else lambda *_: []
        with patch.object(suites, "broken", screen.broken), patch.object(meaning, "judge", judge):
            ingest(Steps(ctx), today, today)
        yield ctx


@contextmanager
def staged(folder, toml_text):
    """Only read the sources, into the staged tables. It costs a third of `ingested`."""
    (folder / "stillhere.toml").write_text(toml_text, encoding="utf-8")
    with blank.in_memory() as db:
        ctx = Context(db, load_settings(folder / "stillhere.toml"))
        with staging(ctx, TODAY, folder / "scratch") as read:
            for name in ctx.settings.sources:
                read.read(name)
            # For the tests' own queries, which need not then repeat the project's time zone.
            db.run(
                "CREATE OR REPLACE TEMP MACRO local_date(seconds) AS "
                f"timezone('{ctx.settings.timezone}', to_timestamp(seconds))::DATE"
            )
            yield ctx


def rows(ctx, sql, *parameters):
    return ctx.db.connection.execute(sql, parameters).fetchall()


def counts(ctx, prefix=""):
    """The rows of each finding whose name has this beginning, summed by name."""
    found = {}
    for finding in ctx.findings:
        if finding.check_name.startswith(prefix):
            found[finding.check_name] = found.get(finding.check_name, 0) + (finding.rows or 0)
    return found


def forget(ctx, student_id):
    """Erase a student, which closes the warehouse, and return the rows shown beforehand."""
    ids = erasure.identify(ctx.db, ctx.settings, student_id)
    ctx.db.connection.close()
    shown = erasure.preview(ctx.settings.warehouse_file, ids)
    forgotten.add(ctx.settings.backups_dir, ids)
    erasure.erase(ctx.settings.warehouse_file, ids)
    return shown
