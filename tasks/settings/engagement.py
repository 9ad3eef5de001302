"""The settings of engagement."""

from stillhere.tasks.settings.section import Section


class EngagementSettings(Section):
    pass


class GridSettings(Section):
    pass
