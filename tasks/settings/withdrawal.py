"""The settings of withdrawal."""

from stillhere.tasks.settings.section import Section


class WithdrawalSettings(Section):
    pass
