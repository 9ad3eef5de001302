"""The contacts that advisers made, which are history once they have been read."""

from stillhere.tasks.outreach.contacts.history import are_kept, carry_over, expire, load, retract
from stillhere.tasks.outreach.contacts.reading import questions

__all__ = ["are_kept", "carry_over", "expire", "load", "questions", "retract"]
