"""The sources. Each turns one system's data into staged rows, and is registered here."""

from pathlib import Path

# By name, so that a command loads only the readers that its settings call for.
KINDS = {
    "oulad": "stillhere.tasks.sources.oulad:OuladSource",
    "moodle-db": "stillhere.tasks.sources.moodle_db:MoodleDbSource",
    "moodle-tables": "stillhere.tasks.sources.moodle_tables:MoodleTablesSource",
    "moodle-logs": "stillhere.tasks.sources.moodle_logs:MoodleLogsSource",
    "canvas": "stillhere.tasks.sources.canvas:CanvasSource",
    "brightspace": "stillhere.tasks.sources.brightspace:BrightspaceSource",
    "xapi": "stillhere.tasks.sources.xapi:XapiSource",
    "events": "stillhere.tasks.sources.events:EventsSource",
    "coursework": "stillhere.tasks.sources.coursework:CourseworkSource",
    "features": "stillhere.tasks.sources.features:FeaturesSource",
    "awards": "stillhere.tasks.sources.awards:AwardsSource",
    "contacts": "stillhere.tasks.sources.contacts:ContactsSource",
} | {
    system.stem: "stillhere.tasks.sources.registrar:RegistrarSource"
    for system in sorted((Path(__file__).parent / "formats/registrars").glob("*.toml"))
}
