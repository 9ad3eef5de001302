"""The settings file that `stillhere init` writes. Its second half comes from the settings' own
descriptions, as the manual's reference does."""

import json
import textwrap
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from stillhere.tasks.settings.whole import Settings

OPENING = """\
# stillhere's settings. Paths start at this file's folder. Test a change with `stillhere check`.

# The university's time zone, which decides the day of each click.
timezone = "Pacific/Auckland"

# Where the activity comes from. Keep one of these three, or several.
[sources.lms]
kind = "moodle-tables"        # a folder with one CSV or Parquet file per Moodle table
path = "exports/moodle"

# [sources.database]
# kind = "moodle-db"          # PostgreSQL or MariaDB/MySQL, read-only
# url_env = "MOODLE_URL"      # the environment variable that holds postgresql://… or mysql://…
# prefix = "mdl_"

# [sources.download]
# kind = "moodle-logs"        # Reports > Logs > Download, as CSV or xlsx
# path = "logs/*.csv"
# course_id = "MATH101-22S1"

# Enrolments and results. Without a registrar, Moodle says who is enrolled and there is no p_fail.
[sources.records]
kind = "jade"
path = "exports/jade/*.csv"
# columns = { student_id = "ID", mark = "Final mark" }    # where the names differ from Jade's
# pass_mark = 50                                          # for numeric marks

# One table per term. MATH101-22S1 belongs to 22S1. Without one, Moodle's own dates are used.
# [terms.22S1]
# start = 2022-02-17
# end = 2022-06-25
# breaks = [[2022-04-11, 2022-04-29]]

# The rest shows each default. To change one, remove the # before it.
"""


def sections() -> Iterator[tuple[str, type[BaseModel]]]:
    for name, field in Settings.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield name, type(field.default)


def default_of(field: FieldInfo) -> str | None:
    """A setting's default as TOML, if it has one."""
    value: Any = None if field.is_required() else field.get_default(call_default_factory=True)
    return None if value is None else json.dumps(to_jsonable_python(value), ensure_ascii=False)


def template() -> str:
    lines = [OPENING]
    for name, section in sections():
        lines.append(f"[{name}]")
        for key, field in section.model_fields.items():
            lines += textwrap.wrap(
                field.description or "", 98, initial_indent="# ", subsequent_indent="# "
            )
            lines.append(f"# {key} = {default_of(field) or '…'}")
        lines.append("")
    return "\n".join(lines)
