"""The settings of schedule."""

from stillhere.tasks.settings.section import Section


class ScheduleSettings(Section):
    pass


class DaskSettings(Section):
    pass
