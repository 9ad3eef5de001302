"""The settings file that reads a simulated university's exports."""

from stillhere.tasks.simulation.clock import TIMEZONE
from stillhere.tasks.simulation.university import BREAK, LAST_DAY, University

HEADING = "# A simulated university, written by stillhere. No person or course in it is real."

_MOODLE = """\
# One file for each Moodle table.
[sources.moodle]
kind = "moodle-tables"
path = "exports/moodle"
"""
_SWIPES = """
# Card swipes at one module's lectures. They add to Moodle's activity.
[sources.swipes]
kind = "events"
path = "exports/swipes.{}"
signal = "attendance"
"""
_JADES_SECTIONS = 'columns = { section = "SECTION", class_number = "CLASS_NUMBER" }\n'
_SETTINGS = """\
{heading}
# Relative paths start at this file's folder.

# Days begin at midnight in this zone.
timezone = "{timezone}"

{activity}
# The registrar's enrolments and results. Each extract has its date in its name.
[sources.{registrar}]
kind = "{registrar}"
path = "exports/{registrar}/{registrar}_*.{file_format}"
{sections}
# These serve the fairness audit alone. No model sees them.
[audit]
attributes = ["age", "gender", "ethnicity"]

# How many students the advisers can contact in a week.
[outreach]
capacity = {capacity}

# The calendar of every course in each term. A break includes both its ends, and stops the clock.
"""
_TERM = """\
[terms.{}]
start = {}
end = {}
breaks = [[{}, {}]]
"""


def config_text(university: University, file_format: str, activity: str = _MOODLE) -> str:
    """The text of stillhere.toml."""
    return _SETTINGS.format(
        heading=HEADING,
        timezone=TIMEZONE,
        activity=activity + (_SWIPES.format(file_format) if university.lecture_goers else ""),
        file_format=file_format,
        registrar=university.registrar,
        sections=_JADES_SECTIONS * (university.sections and university.registrar == "jade"),
        capacity=max(5, university.students // 80),
    ) + "\n".join(
        _TERM.format(term.name, *map(term.day, (0, LAST_DAY, *BREAK))) for term in university.terms
    )
