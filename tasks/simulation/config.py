"""The settings file that reads a simulated university's exports."""

from stillhere.tasks.simulation.careers import terms_of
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
_CAREERS = """
# Every student's whole terms and graduation, over more years than Moodle has. They say who returns.
[sources.terms]
kind = "registrar"
path = "exports/terms.{0}"

[sources.degrees]
kind = "awards"
path = "exports/degrees.{0}"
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
{sections}{careers}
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
    terms = terms_of(university) if university.earlier_years else university.terms
    return _SETTINGS.format(
        heading=HEADING,
        timezone=TIMEZONE,
        activity=activity + (_SWIPES.format(file_format) if university.lecture_goers else ""),
        file_format=file_format,
        registrar=university.registrar,
        sections=_JADES_SECTIONS * (university.sections and university.registrar == "jade"),
        careers=_CAREERS.format(file_format) * bool(university.earlier_years),
        capacity=max(5, university.students // 80),
    ) + "\n".join(_TERM.format(term.name, *map(term.day, (0, LAST_DAY, *BREAK))) for term in terms)
