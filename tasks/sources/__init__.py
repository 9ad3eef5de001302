"""The sources. Each turns one system's data into staged rows, and is registered here."""

# By name, so that a command loads only the readers that its settings call for.
KINDS = {
    "oulad": "stillhere.tasks.sources.oulad:OuladSource",
    "moodle-db": "stillhere.tasks.sources.moodle_db:MoodleDbSource",
    "moodle-tables": "stillhere.tasks.sources.moodle_tables:MoodleTablesSource",
    "moodle-logs": "stillhere.tasks.sources.moodle_logs:MoodleLogsSource",
    "events": "stillhere.tasks.sources.events:EventsSource",
    "registrar": "stillhere.tasks.sources.registrar:RegistrarSource",
    "jade": "stillhere.tasks.sources.registrar:JadeSource",
}
