"""Which roles are students'. Each site names its own."""

import json
import re
from typing import TYPE_CHECKING

import polars as pl

from stillhere.tasks.base.findings import name_some
from stillhere.tasks.base.questions import BLANK, Question
from stillhere.tasks.sources.header import fold

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

_USUAL = ("student", "learner")
_SETTING = "student_roles"


def of_students(intake: "Intake", roles: pl.DataFrame, stated: list[str] | None) -> pl.DataFrame:
    """Those of the roles in use that are students'. One with no name goes by its id."""
    wanted = set(map(fold, stated or _USUAL))
    is_taken = [not wanted.isdisjoint(map(fold, each)) for each in roles["role", "name"].rows()]
    taken = roles.filter(pl.Series(is_taken, dtype=pl.Boolean))
    others = roles.join(taken, "role", "anti")
    intake.use(_SETTING, taken["role"])
    if any(intake.has_used(_SETTING, role) for role in others["role"]) and intake.differs(_SETTING):
        intake.misread.add(_SETTING)

    alike = [name for name in others["name"] if re.search("|".join(_USUAL), name, re.IGNORECASE)]
    if taken.is_empty() and len(others):
        text = (
            "No role is known to be the students', so Brightspace's class lists are not used. Its "
            f"roles are {name_some(others['name'])}."
        )
    elif alike and not stated:
        text = f"Nobody with the role {name_some(alike)} is taken to be a student."
    else:
        return taken
    line = f"{_SETTING} = {json.dumps(sorted(set(taken['name'])) or [BLANK], ensure_ascii=False)}"
    text += " List every role that students have."
    intake.ask(Question(_SETTING, text, f"sources.{intake.name}", (line,)))
    return taken
