"""What new settings or new code mean for the rows that a source has stored."""

from datetime import date
from enum import Enum, auto
from operator import attrgetter
from typing import TYPE_CHECKING

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.base.version import TABLE_LIBRARIES, code_digest
from stillhere.tasks.context import Context
from stillhere.tasks.ingest import fingerprints, memory
from stillhere.tasks.ingest.acceptances import is_accepted
from stillhere.tasks.settings.source import Bearing

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

CHECK = "settings_changed"
# All that a file's rows pass through on their way to the history.
READERS = (
    *("tasks/sources", "tasks/ingest", "tasks/settings/moodle_events.py", "expectations"),
    *("sql/sources", "sql/ingest", "sql/history", "sql/warehouse"),
)
LIBRARIES = (*TABLE_LIBRARIES, "fastexcel", "chardet", "dateparser")


class Plan(Enum):
    """What becomes of a source's stored rows."""

    # New rows join them.
    ADD = auto()
    # Everything is read again, and takes their place.
    REPLACE = auto()
    # New rows join them, and the files that other settings read are never read again.
    SETTLE = auto()


class Changes:
    """How the settings and the code differ from those that last read a source."""

    def __init__(self, ctx: Context, name: str, as_of: date) -> None:
        self._db, self._name, self._as_of = ctx.db, name, as_of
        self._source = source = ctx.settings.sources[name]
        self.before = memory.recall(ctx.db, ctx.settings, name)
        outer = (
            (f"settings.{key}", bearing, attrgetter(key)(ctx.settings))
            for key, bearing in source.uses.items()
        )
        declared = [each for each in (*source.own_settings(), *outer) if each[1] != Bearing.NONE]
        self.code = code_digest(READERS, LIBRARIES)
        self.settings = {key: fingerprints.of_value(value) for key, _, value in declared}
        stated = sorted((key, sorted(its)) for key, its in self.settings.items())
        self.read_with = f"{self.code}/{fingerprints.of_text(repr(stated))}"
        self.has_new_code = self.code != self.before.code
        # A setting that was not remembered is taken to be as it was.
        self.changed = {
            key: bearing
            for key, bearing, _ in declared
            if self.before.settings.get(key, self.settings[key]) != self.settings[key]
        }

    def has_stored_rows(self) -> bool:
        return self._db.query("ingest/has_rows", source=self._name).item()

    def plan(self, intake: "Intake | None" = None) -> Plan:
        """The likely plan or, once an `intake` has shown what the files hold, the right one."""
        misread = sorted(self._misread(intake))
        mends = intake.replaced_on_upgrade if intake else self._source.replaced_on_upgrade
        if not (misread or (mends and self.has_new_code)):
            return Plan.ADD
        if self._source.whole or not self.has_stored_rows():
            return Plan.ADD
        if misread and is_accepted(self._db, CHECK, self._name, self._as_of):
            return Plan.SETTLE
        if not self.before.is_only_copy and (not intake or intake.has_all_it_had()):
            return Plan.REPLACE
        if misread:
            raise SettingsError(self._stop(misread))
        return Plan.ADD

    def _misread(self, intake: "Intake | None") -> set[str]:
        """The settings under which some stored rows would now be read in another way."""
        # Where an older release noted nothing, tonight's rows stand for the stored ones.
        assumed = self.before.assumptions or (intake and intake.assumptions)
        used = assumed.used if assumed else {}
        misread = set(intake.misread if intake else ())
        for key, bearing in self.changed.items():
            old, new = self.before.settings[key], self.settings[key]
            if (
                bearing == Bearing.FIXED
                or (bearing == Bearing.ONCE_SET and old)
                or not used.get(key, set()).isdisjoint(map(fingerprints.key_in, old ^ new))
            ):
                misread.add(key)
        return misread

    def _stop(self, misread: list[str]) -> str:
        name = self._name
        settings = " and ".join(dict.fromkeys(key.removeprefix("settings.") for key in misread))
        return (
            f"The stored rows of source {name} were read with another {settings}, and not all that "
            "they came from is still there to be read again, so nothing was loaded. Put the "
            f"setting back; or, if those rows are wrong, do `stillhere retract {name} --all` to "
            "start that source afresh; or, if they are right and only new exports differ, do "
            f"`stillhere accept {CHECK} --source {name} --as-of {self._as_of}`."
        )
