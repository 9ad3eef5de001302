"""[schedule] and [dask]: when the nights run, and where."""

from datetime import time

from pydantic import Field

from stillhere.tasks.settings.section import Section


class ScheduleSettings(Section):
    cron: str = Field(
        "0 2 * * *",
        description="When `stillhere serve` starts the nightly run, in the local time zone.",
    )
    send_cron: str = Field(
        "0 8 * * *", description="When it runs `stillhere send`, if [mail] is set."
    )
    due_by: time = Field(
        time(6),
        description="The local time after which `stillhere status` fails if the night's run has "
        "not succeeded.",
    )
    catch_up_days: int = Field(
        14,
        ge=0,
        le=366,
        description="The most missed nights that a scheduled run goes back and scores.",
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
        description="The Prefect notification block that gets a message when a run fails or holds "
        "a course, such as slack-webhook/data-team.",
    )


class DaskSettings(Section):
    cluster: str | None = Field(
        None,
        pattern=r"^(local|(tcp|tls)://\S+)$",
        description='Spreads the grids, fits and training over Dask: "local", or a '
        "scheduler's address such as tcp://HOST:8786.",
    )
