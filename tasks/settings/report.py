"""The settings of report."""

from stillhere.tasks.settings.section import Section


class ReportSettings(Section):
    pass
