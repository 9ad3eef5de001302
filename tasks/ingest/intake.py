"""What a source is handed: somewhere to put its rows, and a memory of its last read."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date
from pathlib import Path

import duckdb
import polars as pl

from stillhere.tasks.base.findings import EXPLANATION, Finding
from stillhere.tasks.base.questions import Question
from stillhere.tasks.context import Context
from stillhere.tasks.ingest import fingerprints, ids, memory, renames, titles
from stillhere.tasks.ingest.changes import Changes, Plan
from stillhere.tasks.ingest.files import Files
from stillhere.tasks.ingest.memory import Assumptions
from stillhere.tasks.ingest.whole_tables import WholeTable


class Intake:
    """Rows and state are stored together once every source has passed the gate, or not at all."""

    def __init__(
        self, ctx: Context, name: str, today: date, scratch: Path, changes: Changes, plan: Plan
    ) -> None:
        self.db = ctx.db
        self.settings = ctx.settings
        self.name = name
        self.today = today
        self.scratch = scratch
        self.has_registrar = ctx.settings.has_registrar
        # Nothing is stored, and what is asked is shown only to the person who runs the command.
        self.is_rehearsal = ctx.gathers_questions
        self.changes = changes
        self.read_with = changes.read_with
        self.replaces_history = plan == Plan.REPLACE or self.settings.sources[name].whole
        # Its name in the tables during the read. Under another, it meets no rows that it replaces.
        is_hidden = self.replaces_history and changes.has_stored_rows()
        self.source = f"{name} (afresh)" if is_hidden else name

        self.before = before = changes.before
        self.memory = (
            before.for_a_new_history() if plan == Plan.REPLACE else before.model_copy(deep=True)
        )
        if plan == Plan.SETTLE:
            self.memory.assumptions, self.memory.is_only_copy = None, True
        self.assumptions = self.memory.assumptions = self.memory.assumptions or Assumptions()
        # This is the first read since a release that stored rows only as it understood them.
        self.has_older_rows = before.assumptions is None and not self.replaces_history
        # A query's rows are in another scratch folder each night.
        self.files = Files(changes, plan, [scratch, self.settings.root])
        # What a source may find out as it reads: further settings that misread the stored rows,
        self.misread: set[str] = set()
        # that new code should replace them,
        self.replaced_on_upgrade = self.settings.sources[name].replaced_on_upgrade
        # and that its database still holds all of them.
        self.is_unpurged = False

        self.excluded = defaultdict[str, Counter[str]](Counter)
        # For a file whose good rows are joined into others, and so are not staged under its name.
        self.file_rows = Counter[str]()
        self.whole_tables: dict[str, WholeTable] = {}
        self.rows_added = Counter[str]()
        self.translated_pieces: list[pl.DataFrame] = []
        # Changes to the stored rows, which are made once the new ones have passed the gate.
        self.corrections: list[Callable[[], object]] = []
        self.titles: list[pl.DataFrame] = []
        self.asked: list[Question] = []
        # The keys of the events that were read again, whose stored rows tonight's reading replaces.
        self.reread_keys = pl.DataFrame(schema={"key": pl.String})
        self._ctx = ctx

    def add(self, table: str, rows: pl.DataFrame | duckdb.DuckDBPyRelation) -> None:
        """Stage rows. Columns are named as in sql/schema/staged, or take their defaults.

        Rows of lms_courses, assessments and records may also have a `title`, as for `add_titles`.
        """
        if "title" in rows.columns:
            self.add_titles(rows)
            rows = rows.select(*(c for c in rows.columns if c not in ("title", "for_a_few")))
        if "student_id" in rows.columns:
            frame = rows if isinstance(rows, pl.DataFrame) else rows.pl()
            frame = frame.with_columns(self.hash_ids(frame["student_id"]))
            rows = ids.refuse_personal(frame, "student_id")
            if table == "lms_users":
                rows = self._excuse_staff(rows)
        if isinstance(rows, pl.DataFrame):
            if "lms_user_id" in rows.columns:
                rows = ids.refuse_personal(rows, "lms_user_id")
            rows = self.db.connection.from_arrow(rows.to_arrow())
        source = duckdb.ConstantExpression(self.source).alias("source")
        rows = ids.refuse_long(rows).select(duckdb.StarExpression(), source)
        self.rows_added[table] += self.db.insert(f"staged.{table}", rows)

    def add_titles(self, rows: pl.DataFrame | duckdb.DuckDBPyRelation) -> None:
        """Note the `title` of each lms_course_id or course_id, or of each assessment_id in one.

        This is the only way in for a title, and it is shut unless the settings ask for them.
        """
        if self.settings.report.titles:
            self.titles.append(titles.of(rows))

    def whole_table(
        self, name: str, rows: pl.DataFrame, deletions: pl.DataFrame | None = None
    ) -> None:
        """Have a table that comes whole on each read compared with its last good version.

        Only the columns lms_course_id and lms_user_id are looked at, where the frames have them.
        `deletions` says whose rows the source knows were deleted; with no account, a course's.
        A registrar's records need not be given, since every extract is compared.
        """
        self.whole_tables[name] = WholeTable.of(rows, deletions)

    def translated(self, pieces: pl.DataFrame, rows: pl.DataFrame) -> None:
        """Note that pieces of work, each with its digest and its stored rows, gave these rows."""
        added = pieces.join(rows.group_by("assessment_id").len(), on="assessment_id", how="left")
        total = pl.col("stored_rows") + pl.col("len").fill_null(0)
        self.translated_pieces.append(
            added.select("piece", inputs=pl.format("{}/{}", "digest", total))
        )

    def changed(self, *paths: Path, may_grow: bool = False) -> bool:
        """Whether any of these files, or the code or settings that read them, have changed."""
        return sum(self.files.changed(path, may_grow=may_grow) for path in paths) > 0

    def differs(self, *settings: str) -> bool:
        """Whether any of these has changed. One from `Source.uses` is named settings.KEY."""
        return not self.changes.changed.keys().isdisjoint(settings)

    def use(self, setting: str, keys: Iterable[str] | None = None) -> None:
        """Note that rows were read with a setting or, of a table of codes, with these keys."""
        noted = [""] if keys is None else map(fingerprints.of_key, keys)
        self.assumptions.used.setdefault(setting, set()).update(noted)

    def has_used(self, setting: str, key: str) -> bool:
        """Whether an earlier read noted a key."""
        used = self.before.assumptions.used if self.before.assumptions else {}
        return fingerprints.of_key(key) in used.get(setting, ())

    def has_all_it_had(self) -> bool:
        """Whether this read has met all that the stored rows came from."""
        is_traced = self.is_unpurged if self.before.cursors else bool(self.before.files)
        return is_traced and self.files.are_all_there()

    def remember(self) -> None:
        source, now = self.settings.sources[self.name], self.memory
        now.origin = renames.origin(self.settings, self.name)
        now.continuous, now.has_activity = source.continuous, source.has_activity
        now.code, now.settings = self.changes.code, self.changes.settings
        self.files.note_in(now)
        memory.remember(self.db, self.name, now)

    def exclude(self, reason: str, rows: int, table: str | None = None) -> None:
        """Count rows that were read and not added, so that the numbers add up."""
        if rows:
            usual = "records" if self.settings.sources[self.name].registrar else "events"
            self.excluded[table or usual][reason] += rows

    def report(self, finding: Finding) -> None:
        self._ctx.report(replace(finding, source=self.name))

    def ask(self, question: Question) -> None:
        self.asked.append(question)
        self._ctx.ask(replace(question, source=self.name))

    def explain(self, text: str) -> None:
        """Say how the rows were understood. Only `check` shows it, so it may quote a header."""
        if self.is_rehearsal:
            self.report(Finding(EXPLANATION, "info", text))

    def hash_ids(self, values: pl.Series) -> pl.Series:
        return ids.hash_ids(self.settings, values)

    def _excuse_staff(self, users: pl.DataFrame) -> pl.DataFrame:
        """Staff's ids are often typed freely. If most are refused, the field is the wrong one."""
        refused = (users["problem"] == ids.PERSONAL).sum()
        if not 0 < refused < users["student_id"].count():
            return users
        message = f"Accounts that match no student, as their id has a space or @: {refused:,}."
        self.report(Finding("refused_ids", "warning", message, rows=int(refused)))
        return users.with_columns(pl.col("problem").replace(ids.PERSONAL, None))
