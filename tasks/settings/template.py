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
_OPENING = """\
# stillhere's settings. Paths start at this file's folder. Test a change with `stillhere check`.
# Every other key, with its default, is in the manual: docs/reference/settings.md.

# The university's time zone, which decides the day of each click.
timezone = "Pacific/Auckland"
"""
_REGISTRAR = """\
# Enrolments and results. Without them, the platform says who is enrolled and p_fail never learns.
[sources.records]
kind = "registrar"
path = "exports/records/*.csv"    # or url_env and query, for a database
# grades = { A = "pass", B = "pass", C = "pass", F = "fail", W = "withdrawn" }
# pass_mark = 50                                          # for numeric marks
# columns = { student_id = "ID", mark = "Final mark" }    # where the headers are not the usual ones
"""
_CLOSING = """\
# One table per term. MATH101-22S1 belongs to 22S1. Without one, a course needs dates in its source.
# [terms.22S1]
# start = 2022-02-17
# end = 2022-06-25
# breaks = [[2022-04-11, 2022-04-29]]

[outreach]
# capacity = 300    # students listed per week
"""


def template(platform: str) -> str:
    name = platform.strip().lower()
    if name not in PLATFORMS:
        raise SettingsError(f"{platform} is not a platform; {suggestion(name, PLATFORMS)}")
    sources = (_FOLDER / f"{name}.toml").read_text(encoding="utf-8")
    registrar = [] if "[sources.records]" in sources else [_REGISTRAR]
    return "\n".join([_OPENING, sources, *registrar, _CLOSING])
