"""Playing the nights in one folder, as a scheduler and an operator would."""

import re
import shutil
from contextlib import ExitStack
from datetime import date
from functools import partial
from unittest.mock import patch

from stillhere.flows import nightly
from stillhere.flows.session import directly
from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.ingest import gate
from stillhere.tasks.operations.runs import backlog
from stillhere.tasks.simulation.incidents.registrar import CourseCancelled
from stillhere.tasks.simulation.incidents.timeline import Timeline
from support.command import stillhere
from support.nights import CHEAP_MODELS, run_night
from support.project import copied, opened
from support.rebuilt import assert_as_if_rebuilt
from support.year import rows
from support.year.plots import NIGHTS, UNIVERSITY, ago
from support.year.remedies import REMEDIES


class Twin:
    """The undisturbed project: its rows on each night, and a copy of its folder after each."""

    def __init__(self, root, scored):
        self.root, self.timeline = root, Timeline(UNIVERSITY, NIGHTS[-1])
        self.inputs, self.scores = {}, {}
        play = Play(self, [], scored)
        for night in NIGHTS:
            assert play.run(night) == ("", set())
            self.inputs[night] = rows.inputs(play.folder, night)
            if night in scored:
                self.scores[night] = rows.scores(play.folder, night)
            shutil.copytree(play.folder, root / str(night), symlinks=True)


class Play:
    """The same project with incidents. Nights not in `scored` stop short of the models."""

    def __init__(self, twin, incidents, scored=()):
        self.twin, self.incidents, self.scored = twin, list(incidents), scored
        self.skipped = {"report"} if scored else {"report", "publish"}
        # Always the same path, since a project that has moved reads all of its files again.
        self.folder = twin.root / "project"
        self.matching, self.remedied = {}, []

    def until(self, last_night):
        """Go on from the twin's last night before the first incident."""
        first = min(incident.on for incident in self.incidents)
        previous = max((night for night in NIGHTS if night < first), default=date.min)
        shutil.rmtree(self.folder)
        if previous in NIGHTS:
            copied(self.twin.root / str(previous), self.folder)
        for night in (night for night in NIGHTS if previous < night <= last_night):
            self._strike(incident for incident in self.incidents if previous < incident.on <= night)
            while message := self._judge(night):
                self._remedy(night, message)
            previous = night
            if self.scored or night == last_night:
                with opened(self.folder) as ctx:
                    assert_as_if_rebuilt(ctx, night)
        return self

    def command(self, *arguments):
        return stillhere(self.folder, *arguments).out

    def run(self, night):
        """The sentence of a night that exits 1, and the held courses: None if it did not finish."""
        exports = self.twin.timeline.exports(night, self.incidents)
        # Each extract takes time to read, and the older ones tell nothing more.
        exports.extracts = {d: rows for d, rows in exports.extracts.items() if d >= ago(night, 35)}
        matching = [f"{key} = [{', '.join(values)}]\n" for key, values in self.matching.items()]
        exports.settings += f"{CHEAP_MODELS}[matching]\n{''.join(matching)}"
        exports.write(self.folder)
        with ExitStack() as patches:
            # The expectations judge single rows, and no incident makes one that they would fail.
            patches.enter_context(patch.object(gate, "judge", lambda staged: None))
            if night not in self.scored:
                patches.enter_context(patch.object(nightly, "score", _hold_or_pass))
                patches.enter_context(patch.object(nightly, "score_returns", lambda *_, **__: []))
            try:
                record = run_night(self.folder, night, partial(self._step, night))
            except StillhereError as error:
                assert error.exit_status == 1, error
                return str(error), None
        held = {p.course_id for p in record.problems if p.status == "held" and p.as_of == night}
        return ("" if record.status == "succeeded" else record.message), held

    def _step(self, night, name, work, after):
        needed = night in self.scored or name not in ("funnel", "outreach", "messages", "facts")
        return directly(name, work, after) if needed and name not in self.skipped else None

    def _strike(self, incidents):
        for incident in incidents:
            if "strike" in vars(type(incident)):
                self.command("backup")
                incident.strike(self.folder)

    def _judge(self, night):
        """Run a night, check whatever it let through, and give its complaint if it has one."""
        published = (self.folder / "published" / ".current").resolve()
        message, held = self.run(night)
        if held is None:
            assert (self.folder / "published" / ".current").resolve() == published
            assert published.exists() or night == NIGHTS[0]
            return message
        happened = [incident for incident in self.incidents if incident.on <= night]
        found = rows.inputs(self.folder, night)
        # A night that holds every course learns from nothing.
        if not held or set(found.filter(as_of=night)["course_id"]) - held:
            rows.assert_same(found, self.twin.inputs[night], night, happened, held)
        cancelled = {each.code for each in happened if isinstance(each, CourseCancelled)}
        assert not cancelled & set(found["course_id"]) - held, "A cancelled course is scored."
        if night in self.scored:
            found, twins = rows.scores(self.folder, night), self.twin.scores[night]
            assert not (held | cancelled) & set(found["course_id"])
            rows.assert_same(found, twins, night, happened, held, are_scores=True)
        return message

    def _remedy(self, night, message):
        """Do as the message says. It must name an incident that has not been remedied yet."""
        for incident in reversed(self.incidents):
            remedy = REMEDIES.get(type(incident))
            if not remedy or incident.on > night or incident in self.remedied:
                continue
            if re.search(remedy.cause, message) and (advice := re.search(remedy.advice, message)):
                self.remedied.append(incident)
                return remedy.apply(self, incident, advice[0])
        raise AssertionError(f"{night} stopped, and named no cause and remedy that fit: {message}")


def _hold_or_pass(run, wanted, after=()):
    backlog.note(run.ctx, backlog.running_on_each(run.ctx, wanted))
    return []
