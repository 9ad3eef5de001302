"""A project with one kind of source from settings_cases.py."""

from datetime import date, timedelta

from stillhere.flows.config import load_settings
from stillhere.tasks.context import Context
from stillhere.tasks.core.build import build
from stillhere.tasks.ingest import history
from stillhere.tasks.ingest.staging import staging
from stillhere.tasks.warehouse import schema
from support.settings_cases import KINDS, SITE

FIRST_NIGHT = date(2025, 1, 10)
RESULTS = [
    *("courses", "enrolments", "daily_activity", "signal_days", "assessments", "submissions"),
    *("marks", "student_values", "protected_attributes"),
]
STORED = [
    *(table.name for table in schema.in_layer("history") if table.name != "history.reads"),
    "protected_attributes",
]


class Project:
    """One source's way from its exports to the core tables, in memory and without the gate."""

    def __init__(self, folder, kind, db):
        self.folder, self.kind, self.db, self.today = folder, kind, db, FIRST_NIGHT
        self._earliest = {}

    def export(self, night):
        KINDS[self.kind].write(self.folder, night)
        self.today = FIRST_NIGHT + timedelta(night - 1)
        return self

    def settings(self, own, name="it"):
        keys = SITE | {"S.kind": f'"{self.kind}"'} | KINDS[self.kind].settings | own
        lines = [f"{key} = {value}\n" for key, value in keys.items() if value]
        text = "".join(f"sources.{name}{line[1:]}" if line[:2] == "S." else line for line in lines)
        (self.folder / "stillhere.toml").write_text(text)
        return load_settings(self.folder / "stillhere.toml")

    def ingest(self, settings=(), name="it"):
        """As far as the history. Gives how many rows the source staged."""
        ctx = Context(self.db, self.settings(dict(settings), name))
        with staging(ctx, self.today, self.folder / "scratch") as staged:
            for each in ctx.settings.sources:
                staged.read(each)
            with self.db.transaction():
                arrivals = history.store(staged, self.today)
        for source, time in arrivals.earliest_event.items():
            self._earliest[source] = min(time, self._earliest.get(source, time))
        self._ctx = ctx
        return staged.intakes[name].rows_added.total()

    def stored(self):
        return self._rows(STORED)

    def results(self):
        with self.db.transaction():
            build(self._ctx, history.Arrivals(True, self._earliest))
        self._earliest = {}
        return self._rows(RESULTS)

    def assert_equals(self, other):
        """The core tables follow from the history, and take far longer to build."""
        if self.stored() != other.stored():
            assert self.results() == other.results()

    def _rows(self, tables):
        execute = self.db.connection.execute
        return {table: execute(f"FROM {table} ORDER BY ALL").fetchall() for table in tables}
