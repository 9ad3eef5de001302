"""The settings file that `stillhere init` writes: a platform's sources, and what all sites set."""

from pathlib import Path

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.settings.section import suggestion

_FOLDER = Path(__file__).with_name("templates")
# Each has a file of its sources in the folder.
PLATFORMS = [
    *("moodle", "moodle-db", "moodle-logs", "canvas", "brightspace", "blackboard", "sakai"),
    *("xapi", "other"),
]
# In place of a records system that is known by name.
OTHER, NONE = "other", "none"
_OPENING = """\
# stillhere's settings. Paths start at this file's folder. Test a change with `stillhere check`.
# Every other key, with its default, is in the manual: docs/reference/settings.md.

# The university's time zone, which decides the day of each click.
timezone = "{zone}"
"""
_RECORDS = "[sources.records]"
_REGISTRAR = """\
# Enrolments and results. Without them, the platform says who is enrolled and p_fail never learns.
# `stillhere check` prints the lines for any column or code that it does not know.
[sources.records]
kind = "{kind}"
path = "exports/{folder}/*.csv"    # or url_env and query, for a database
"""
_ABOUT_THE_LEVEL = """\
# Chances of not passing need a past term's results or, until then, the share of a class that
# usually passes. With neither, the report shows only each student's place in the class.
"""
_CLOSING = """\
# One table per term. MATH101-22S1 belongs to 22S1. Without one, a course needs dates in its source.
# [terms.22S1]
# start = 2022-02-17
# end = 2022-06-25
# breaks = [[2022-04-11, 2022-04-29]]

[outreach]
# capacity = 300    # students listed per week
# To give advisers an address where they record their calls, see docs/guides/web.md.

[report]
titles = true    # keep and show the titles of courses and of work
"""


def choice(typed: str, known: list[str], what: str) -> str:
    if (name := typed.strip().lower()) not in known:
        raise SettingsError(f"{typed} is not {what}; {suggestion(name, known)}")
    return name


def template(platform: str, system: str, zone: str, pass_rate: float | None = None) -> str:
    """`system` is the kind of the registrar's source, OTHER or NONE."""
    sources = (_FOLDER / f"{platform}.toml").read_text(encoding="utf-8")
    own, header, records = sources.partition(_RECORDS)
    kind, folder = ("registrar", "records") if system == OTHER else (system, system)
    registrar = _REGISTRAR.format(kind=kind, folder=folder)
    # Some platforms export the enrolments and results too.
    if header and system == OTHER:
        registrar = header + records
    level = f"[risk]\npass_rate = {pass_rate}" if pass_rate else "# [risk]\n# pass_rate = 0.85"
    parts = [_OPENING.format(zone=zone), own, *[registrar] * (system != NONE)]
    parts += [_ABOUT_THE_LEVEL + level, _CLOSING]
    return "\n\n".join(part.strip() for part in parts) + "\n"
