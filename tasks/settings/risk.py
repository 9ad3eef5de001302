"""The settings of risk."""

from stillhere.tasks.settings.section import Section


class RiskSettings(Section):
    pass
