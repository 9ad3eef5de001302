"""The code and the settings that a source's rows depend on, and which of them have changed."""

from enum import Enum, auto
from operator import attrgetter

from stillhere.tasks.base.version import TABLE_LIBRARIES, code_digest
from stillhere.tasks.context import Context
from stillhere.tasks.ingest import fingerprints, memory
from stillhere.tasks.settings.source import Bearing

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

    def __init__(self, ctx: Context, name: str) -> None:
        self.db, self.name = ctx.db, name
        self.source = source = ctx.settings.sources[name]
        self.before = memory.recall(ctx.db, ctx.settings, name)
        outer = (
            (f"settings.{key}", bearing, attrgetter(key)(ctx.settings))
            for key, bearing in (source.uses | {"report.titles": Bearing.MENDED}).items()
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
        return self.db.query("ingest/has_rows", source=self.name).item()
