"""Recording that an operator accepts a check for some dates."""

from datetime import date
from pathlib import Path

import polars as pl

from stillhere.flows.config import load_settings
from stillhere.flows.dates import as_of_or_yesterday
from stillhere.flows.session import open_run, require_source
from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.base.findings import Finding


def accept_check(
    config: Path, check: str, source: str | None, since: date | None, as_of: date | None
) -> str:
    settings = load_settings(config)
    as_of = as_of_or_yesterday(settings, as_of)
    since = since or as_of
    if since > as_of:
        raise SettingsError(f"--from {since} is after --as-of {as_of}; swap the two.")
    if source:
        require_source(settings, source)
    dates = str(as_of) if since == as_of else f"{since} to {as_of}"
    message = f"The check {check} is accepted for {dates}."
    with open_run(settings, "accept", as_of) as run:
        rows = pl.DataFrame({"as_of": pl.date_range(since, as_of, eager=True)}).with_columns(
            check_name=pl.lit(check),
            source=pl.lit(source, pl.String),
            run_id=pl.lit(run.ctx.run_id),
        )
        run.ctx.db.replace("acceptances", rows, rows.drop("run_id"))
        run.ctx.report(Finding(check, "accepted", message, source))
        run.publish()
    return f"{message} Now run again."
