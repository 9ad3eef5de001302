"""Choosing each night's messages to students, and finding out whether they help."""

from stillhere.tasks.messages.night import choose
from stillhere.tasks.messages.states import carry_over, settle

__all__ = ["carry_over", "choose", "settle"]
