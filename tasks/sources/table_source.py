"""What the sources that read one table share: it is in files, or it is the result of a query."""

import re
from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar, Self

from pydantic import Field, model_validator

from stillhere.tasks.settings import Settings
from stillhere.tasks.settings.section import ConfigPath
from stillhere.tasks.settings.source import Bearing, Source
from stillhere.tasks.sources.mapping import QUERY
from stillhere.tasks.sources.queries import files
from stillhere.tasks.sources.tabular import SUFFIXES, find_files, passed_over, short_name

if TYPE_CHECKING:
    import sqlalchemy as sa

    from stillhere.tasks.ingest.intake import Intake

UrlEnv = Annotated[
    str | None,
    Field(pattern=r"^\w+$", description="The environment variable that holds a database's URL."),
]
_READS = re.compile(r"(?>(\s|[(;]|--.*|/\*(?s:.*?)\*/)*)(select|with|from)\b", re.IGNORECASE)


class TableSource(Source):
    # The endings of the files that are read from a folder.
    suffixes: ClassVar[tuple[str, ...]] = SUFFIXES

    path: Annotated[ConfigPath | None, Bearing.NONE] = Field(
        default=None,
        description="A CSV, xlsx or Parquet file, a folder or a glob. With query, the folder of "
        "the files that it reads.",
    )
    url_env: Annotated[UrlEnv, Bearing.NONE] = None
    query: Annotated[str | None, Bearing.FIXED] = Field(
        default=None, description="A SELECT statement, for the database or else over files."
    )

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if self.path and self.url_env:
            raise ValueError("it has both path and url_env; remove one")
        if self.url_env and not self.query:
            raise ValueError("url_env needs a query; add one")
        if not self.path and not self.query:
            raise ValueError("path is missing; add it, or else url_env and query")
        if self.query and not _READS.match(self.query):
            raise ValueError("query may only read; begin it with SELECT or WITH")
        return self

    def files(self, intake: "Intake") -> dict[str, Path]:
        """The table's files by name. A query's rows are saved as one, until the read is over."""
        if not self.query:
            assert self.path
            found = find_files(self.path, self.suffixes)
            for finding in passed_over(self.path, found):
                intake.report(finding)
            return {short_name(path, self.path): path for path in found}
        pull = partial(self.pull, intake)
        return {QUERY: self.save_query(intake.settings, intake.scratch, intake.today, pull)}

    def save_query(
        self,
        settings: Settings,
        folder: Path,
        today: date,
        pull: "Callable[[sa.Connection, sa.TextClause], sa.Executable]" = lambda _, query: query,
    ) -> Path:
        assert self.query
        result = folder / f"{QUERY}.parquet"
        if self.url_env:
            # Importing SQLAlchemy takes a moment, which a site with only files is spared.
            from stillhere.tasks.sources.queries import database

            with database.connect(self.url_env, settings.root) as connection:
                query = pull(connection, database.as_written(self.query))
                database.save(connection, query, result, today)
        else:
            files.save(self.query, self.path, settings, result)
        return result

    def pull(
        self, intake: "Intake", connection: "sa.Connection", query: "sa.TextClause"
    ) -> "sa.Executable":
        """What to ask of the database tonight."""
        return query
