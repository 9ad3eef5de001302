"""Telling a table that is quiet from one that the client's database has stopped receiving."""

from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.sources.canvas.copies import Copies
from stillhere.tasks.sources.canvas.tables import LOG

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

# Tables are synchronised one after another, and a night may be missed.
LAG = timedelta(days=2)


def behind_the_log(intake: "Intake", synced: dict[str, datetime]) -> list[str]:
    behind = sorted(name for name, time in synced.items() if time < synced.get(LOG, time) - LAG)
    if behind:
        tables = ", ".join(f"{name} ({synced[name].date()})" for name in behind)
        message = f"These tables have had no changes lately, or `dap syncdb` skips them: {tables}."
        intake.report(Finding("canvas_tables_quiet", "info", message))
    return behind


def refuse_stale_work(copies: Copies, url_env: str, synced: dict[str, datetime]) -> None:
    """Beside a fresh log, stale submissions would show everyone as missing their work."""
    since, until = synced["submissions"], synced[LOG] - LAG
    span = {"synced_at": int(since.timestamp()), "until": int(until.timestamp())}
    if copies.translated("unsynced_work", **span).pl().item():
        raise DataError(
            f"In {url_env}, submissions was last synchronised on {since.date()}, and {LOG} shows "
            "work since; do `dap syncdb` for submissions too."
        )
