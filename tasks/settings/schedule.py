"""[schedule] and [dask]: when the nights run, and where."""

from datetime import time

from pydantic import Field

from stillhere.tasks.settings.section import Section


class ScheduleSettings(Section):
    cron: str = Field(
        "0 2 * * *", description="When `stillhere serve` runs the night, in the local time zone."
    )
    due_by: time = Field(
        time(6), description="The local time from which `stillhere status` expects tonight's run."
    )
    catch_up_days: int = Field(
        14, ge=0, le=366, description="How many missed nights a scheduled run makes up."
    )
    port: int = Field(
        4200,
        ge=1,
        le=65_535,
        description="The loopback port of the Prefect server that `stillhere serve` starts when "
        "PREFECT_API_URL is not set.",
    )
    notify_block: str | None = Field(
        None,
        pattern=r"^[\w-]+/[\w-]+$",
        description="A Prefect notification block to tell of a failed or held run, such as "
        "slack-webhook/data-team.",
    )


class DaskSettings(Section):
    cluster: str | None = Field(
        None,
        pattern=r"^(local|(tcp|tls)://\S+)$",
        description='Spreads grids, fits and backfill dates over Dask: "local", or a '
        "scheduler's address such as tcp://HOST:8786.",
    )
