"""The settings of outreach."""

from stillhere.tasks.settings.section import Section


class OutreachSettings(Section):
    pass
