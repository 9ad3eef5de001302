"""The moodle-logs source: the Logs report that any teacher can download."""

from stillhere.tasks.sources.moodle_logs.source import MoodleLogsSource

__all__ = ["MoodleLogsSource"]
