"""[report]: the HTML report."""

from pydantic import Field

from stillhere.tasks.settings.section import Section


class ReportSettings(Section):
    keep: int = Field(14, ge=1, description="How many of the latest reports to keep.")
