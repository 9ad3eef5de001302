"""For each incident that may stop a night: what the message must say, and what the operator does.

An incident that is not listed must never stop one.
"""

import re
import shlex
from collections.abc import Callable
from typing import NamedTuple

from stillhere.tasks.simulation.incidents import accounts, feeds, project, registrar


class Remedy(NamedTuple):
    """`cause` and `advice` are patterns. `apply` is given the words that `advice` found."""

    cause: str
    advice: str
    apply: Callable


def _export_again(play, incident, advice):
    play.incidents.remove(incident)


def _set_under_matching(play, incident, advice):
    key, values = re.fullmatch(r"(\w+) = \[(.*)\]", advice).groups()
    play.matching.setdefault(key, []).append(values)


def _run_the_command(play, incident, advice):
    play.command(*shlex.split(advice)[1:])


def _restore(play, incident, advice):
    _run_the_command(play, incident, f"{advice} --yes")


_AGAIN = r"Export it again"
_SILENCE = Remedy(r"nobody's own activity", r"Mend the feed", _export_again)
_WAREHOUSE = Remedy(r"missing|damaged|different warehouse", r"stillhere restore [^`]*", _restore)
# The data may tell what these mean, or may not. All the others must stop the night that shows them.
MAY_PASS = (accounts.AccountsMislabelled, feeds.StudentIdsBlanked)
REMEDIES = {
    accounts.AccountsMislabelled: Remedy(
        r"account", r"corrected_on = \[.*?\]", _set_under_matching
    ),
    registrar.CourseCancelled: Remedy(r"extract", r"cancelled = \[.*?\]", _set_under_matching),
    registrar.ExtractsStopped: Remedy(r"no extract", r"Add a newer extract", _export_again),
    registrar.ExtractCut: Remedy(r"students_vanished", _AGAIN, _export_again),
    registrar.ExtractWithJunk: Remedy(r"bad rows", r"stillhere accept [^`]*", _run_the_command),
    feeds.TableCut: Remedy(r"rows_vanished", _AGAIN, _export_again),
    feeds.ExportStopped: _SILENCE,
    feeds.OnlyCronLogged: _SILENCE,
    feeds.StudentIdsBlanked: Remedy(r"(?i)nobody|no student", r"user_field", _export_again),
    project.WarehouseLost: _WAREHOUSE,
    project.WarehouseDamaged: _WAREHOUSE,
    project.WarehouseReplaced: _WAREHOUSE,
}
