"""Moodle's tables as staged rows, whether they come from its database or from an export."""
