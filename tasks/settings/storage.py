"""The settings of storage."""

from stillhere.tasks.settings.section import Section


class PublishSettings(Section):
    pass


class RetentionSettings(Section):
    pass
