"""Giving a source's history to its new name, when it is renamed in the settings."""

import hashlib

import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context
from stillhere.tasks.ingest import fingerprints, memory
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import Warehouse, contents
from stillhere.tasks.warehouse.state import recall, remember

# The keys that say where a source's rows come from, and not how they are read.
_ORIGIN = {"kind", "path", "url_env", "prefix", "query", "course_id"}
_FORMER_NAMES = "former_source_names"


def origin(settings: Settings, name: str) -> str:
    """A digest that stays the same when the source is renamed or the project's folder is moved."""
    keys = settings.sources[name].model_dump_json(include=_ORIGIN, exclude_none=True)
    return hashlib.sha256(keys.replace(f'"{settings.root}/', '"').encode()).hexdigest()[:16]


def follow(ctx: Context) -> None:
    """A new name is a rename if just one source that has left the settings had the same origin."""
    db, settings = ctx.db, ctx.settings
    _set_other_kinds_aside(ctx)
    stored = list(memory.names(db))
    gone = {
        name: memory.recall(db, settings, name).origin
        for name in stored
        if name not in settings.sources
    }
    new = {name: origin(settings, name) for name in settings.sources if name not in stored}
    for name, its in new.items():
        olds = [old for old in gone if gone[old] == its]
        if len(olds) == 1 and list(new.values()).count(its) == 1:
            with db.transaction():
                _rename(db, olds[0], name)
            message = f"Source {olds[0]} is now called {name}, and keeps its history."
            ctx.report(Finding("source_renamed", "info", message, name))


def former_kind(name: str) -> str:
    """The name of what a source stored while it was of another kind."""
    return f"{name} (earlier kind)"


def _set_other_kinds_aside(ctx: Context) -> None:
    """Those rows then count as a removed source's do, on the days that no other covers."""
    stored = set(memory.names(ctx.db))
    for name, source in ctx.settings.sources.items():
        if source.has_own_ids and name in stored and former_kind(name) not in stored:
            kind = memory.recall(ctx.db, ctx.settings, name).settings.get("kind")
            if kind != fingerprints.of_value(source.kind):
                with ctx.db.transaction():
                    _rename(ctx.db, name, former_kind(name))
                message = f"What source {name} stored so far is now that of {former_kind(name)}."
                ctx.report(Finding("source_renamed", "info", message, name))


def with_former_names(db: Warehouse, accounts: pl.DataFrame) -> pl.DataFrame:
    """Rows that name a source, and the same under each name that older backups know it by."""
    former = pl.DataFrame(
        recall(db, _FORMER_NAMES, []), {"former": pl.String, "source": pl.String}, orient="row"
    )
    renamed = accounts.join(former, on="source").with_columns(source="former").drop("former")
    return pl.concat([accounts, renamed]).unique(maintain_order=True)


def _rename(db: Warehouse, old: str, new: str) -> None:
    for table, columns in contents.tables(db).items():
        # What was published says what the source was called at the time.
        if "source" in columns and not table.startswith("published."):
            db.execute("history/rename_source", table=table, old=old, new=new)
    memory.rename(db, old, new)
    former = [[name, new if now == old else now] for name, now in recall(db, _FORMER_NAMES, [])]
    remember(db, _FORMER_NAMES, [*former, [old, new]])
