"""What the gate on meaning hands to expectations/meaning.py, and the words that its stops share."""

from dataclasses import dataclass

from stillhere.tasks.base.questions import toml_key
from stillhere.tasks.context import Context
from stillhere.tasks.ingest import memory


@dataclass(frozen=True)
class Measure:
    check: str
    source: str | None
    # The term, course or setting that was measured.
    subject: str
    value: float
    # What to say if the value is out of bounds: the column, the likely cause and the setting.
    message: str
    # The line of the source's settings that would mend the likely cause, if one can be written.
    line: str | None = None

    @property
    def key(self) -> str:
        return f"{self.check}/{self.source or ''}/{self.subject}"


@dataclass(frozen=True)
class Reading:
    """How a source's last file was read."""

    source: str
    headers: dict[str, str]

    @classmethod
    def of(cls, ctx: Context, source: str) -> "Reading":
        return cls(source, memory.recall(ctx.db, ctx.settings, source).columns)

    @property
    def table(self) -> str:
        return f"[sources.{toml_key(self.source)}]"

    def has(self, *columns: str) -> bool:
        return not self.headers.keys().isdisjoint(columns)

    def column(self, *columns: str) -> str:
        """Such as "the column FINAL (taken as grade)", of those that the source has."""
        found = [f"{self.headers[key]} (taken as {key})" for key in columns if self.has(key)]
        return f"the column {' or '.join(found or columns[:1])}"
