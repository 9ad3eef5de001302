"""Reading the sources of contacts, and saying which rows were not understood, and whose they are.

One adviser's file must not cost everyone their scores, so a fault here is only a warning.
"""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import cast

import polars as pl

from stillhere.tasks.advising import staff
from stillhere.tasks.base.errors import DataError, StillhereError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.base.questions import BLANK, Question, toml_key, toml_line
from stillhere.tasks.base.scratch import scratch_folder
from stillhere.tasks.base.version import code_version
from stillhere.tasks.context import Context
from stillhere.tasks.outreach.typed_ids import name_rows, recognise
from stillhere.tasks.settings import Settings
from stillhere.tasks.settings.outreach import LIFTING, OUTCOMES, REQUEST, UNASSIGNED
from stillhere.tasks.settings.web import ADDRESS
from stillhere.tasks.sources.contacts import IGNORED, NO_COLUMN, ContactsSource
from stillhere.tasks.sources.dates import Evidence, parse_times
from stillhere.tasks.sources.header import fold
from stillhere.tasks.sources.tabular import reading

# Most contacts follow a listing within this many days, which tells 03/04 from 04/03.
_USUAL_DELAY = 14
_TEXTS = ["source", "file", "content", "student_id", "code", "outcome", "contacted_by"]
ROWS = pl.Schema(
    dict.fromkeys(_TEXTS, pl.String())
    | {
        "contacted_on": pl.Date(),
        "follow_up_on": pl.Date(),
    }
    | dict.fromkeys(["is_undated_request", "is_handed_back"], pl.Boolean())
)
_MOST_QUOTED = 30
_YEAR_FIRST = r"^\d{4}"
_WITHHELD = "Until then, no list has those students."


def sources(settings: Settings) -> dict[str, ContactsSource]:
    return cast(dict[str, ContactsSource], settings.contact_sources)


@dataclass
class Reading:
    ctx: Context
    as_of: date
    # A digest of each file, with one of its settings and reader if it needs no second look.
    files_before: dict[str, str | None]
    files: dict[str, str | None] = field(default_factory=dict)
    rows: list[pl.DataFrame] = field(default_factory=list)
    # A digest of each file that was read tonight.
    contents: list[str] = field(default_factory=list)
    # Each caseload, and a sentence for its page.
    unread: set[tuple[str | None, str]] = field(default_factory=set)
    is_complete: bool = True

    def read(self, name: str, source: ContactsSource) -> None:
        method = code_version() + source.model_dump_json(exclude={"path"})
        method = _digest(method, self.ctx.settings.timezone)
        with scratch_folder() as scratch:
            try:
                tables = source.tables(self.ctx.settings, Path(scratch), self.as_of)
            except StillhereError as error:
                self._refuse(name, None, error)
                return
            for file, path in tables.items():
                try:
                    with reading(path), path.open("rb") as opened:
                        content = _digest(name, hashlib.file_digest(opened, "sha256").hexdigest())
                    is_settled = self.files_before.get(content) == method or self._take(
                        name, source, file, path, content
                    )
                    self.files[content] = method if is_settled else None
                except DataError as error:
                    self._refuse(name, self._named_in(file), error)

    def _take(self, name: str, source: ContactsSource, file: str, path: Path, content: str) -> bool:
        """Whether the file has nothing that a later night could read differently."""
        outcome = pl.col("outcome")
        shown = self._without_names(file)
        rows = recognise(self.ctx, source.rows(path, shown, name))
        try:
            rows, is_whole = self._dated(rows, source, shown), True
        except DataError as error:
            # Its requests not to be contacted cannot wait for the order of day and month.
            self._refuse(name, self._named_in(file), error)
            urgent = rows.filter(outcome.is_null() | (outcome == REQUEST))
            plain = pl.col("contacted_on", "listed_on")
            urgent = urgent.with_columns(pl.when(plain.str.contains(_YEAR_FIRST)).then(plain))
            rows, is_whole = self._dated(urgent, source, shown), False
        rows = rows.filter(outcome.ne_missing(IGNORED)).join(self._caseloads, "student_id", "left")
        by = {text: self._code_of(text) for text in rows["contacted_by"].drop_nulls().unique()}
        stated = pl.col("contacted_by").replace_strict(by, default=None, return_dtype=pl.String)
        rows = rows.with_columns(
            contacted_by=pl.coalesce(stated, pl.lit(self._named_in(file), pl.String))
        ).with_columns(
            owner=pl.coalesce(
                pl.when(pl.col("contacted_by").is_in(self._caseloads["caseload"].implode())).then(
                    "contacted_by"
                ),
                "caseload",
                pl.col("caseload").drop_nulls().mode().min(),
            ),
            contacted_by=pl.col("contacted_by").replace(UNASSIGNED, None),
            # A request not to be contacted is honoured even if its date is missing.
            is_undated_request=outcome.eq_missing(REQUEST) & ~pl.col("is_dated"),
            is_handed_back=pl.col("listed_on").is_not_null(),
            source=pl.lit(name),
            file=pl.lit(file),
            content=pl.lit(content),
        )
        good = self._report_faults(name, shown, rows.sort("row"))
        self.rows.append(good.select(ROWS.names()))
        self.contents += [content] * is_whole
        is_open = outcome.is_null() | pl.col("is_undated_request") | pl.col("has_bad_follow_up")
        return is_whole and good.remove(is_open).height == rows.height

    def _dated(self, rows: pl.DataFrame, source: ContactsSource, file: str) -> pl.DataFrame:
        """In a list that is handed back, an outcome with no date takes the list's."""
        texts = rows.select(pl.coalesce("contacted_on", "listed_on")).to_series()
        doubtful = rows["row"].filter(~texts.str.contains(_YEAR_FIRST))
        start = f", from row {doubtful[0]}," if len(doubtful) else ""

        def days(column: pl.Series, evidence: Evidence) -> pl.Series:
            return parse_times(
                column,
                f"The column contacted_on of {file}{start}",
                rows=rows["row"],
                order=source.date_order,
                timezone=self.ctx.settings.timezone,
                evidence=[evidence],
                remedy="write them like 2024-03-31, or set date_order for the contacts",
            ).dt.date()

        def following_a_listing(times: pl.Series) -> int:
            made = rows.select("student_id", as_of=times.dt.date())
            query = "outreach/prompt_contacts"
            return self.ctx.db.query(query, contacts=made, days=_USUAL_DELAY).item()

        def following_the_call(times: pl.Series) -> int:
            gaps = (times.dt.date() - made_on).dt.total_days()
            return int(gaps.is_between(0, 2 * _USUAL_DELAY).sum())

        made_on = days(texts, following_a_listing)
        if self.ctx.today:
            # A slip in the year must not put off a request.
            made_on = pl.select(pl.when(made_on <= self.ctx.today).then(made_on)).to_series()
        follow_up_on = made_on.clear(len(rows))
        if rows["follow_up_on"].count():
            with suppress(DataError):
                follow_up_on = days(rows["follow_up_on"], following_the_call)
        return rows.with_columns(
            is_dated=pl.col("contacted_on").is_not_null() & made_on.is_not_null(),
            has_bad_follow_up=pl.col("follow_up_on").is_not_null() & follow_up_on.is_null(),
            contacted_on=made_on,
            follow_up_on=follow_up_on,
        )

    def _report_faults(self, name: str, file: str, rows: pl.DataFrame) -> pl.DataFrame:
        """Give the rows that can be stored."""
        outcome, typed = pl.col("outcome"), pl.col("typed")
        is_ordinary = outcome.is_not_null() & ~outcome.is_in([REQUEST, LIFTING])
        skipping = {
            "the row does not have the header's number of cells, so it was skipped; mend it.": (
                pl.col("problem").is_not_null()
            ),
            "no such student is known, so the contact was skipped; check the id.": (
                pl.col("student_id").is_null()
            ),
            "the date is missing, unreadable or still to come, so the contact was skipped; write "
            "it like 2024-03-31.": (is_ordinary & pl.col("contacted_on").is_null())
            | (outcome.eq_missing(LIFTING) & ~pl.col("is_dated")),
        }
        table = f"[sources.{toml_key(name)}]"
        others = {
            "no column is known to hold the outcome; call it Outcome, or name it in columns under "
            f'{table}, with outcome = "" if there is none. {_WITHHELD}': typed == NO_COLUMN,
            f"the outcome is unknown; use one of: {', '.join(OUTCOMES)}; or map it in outcomes "
            f"under {table}. {_WITHHELD}": outcome.is_null() & (typed != NO_COLUMN),
            "the date to follow up is unreadable; write it like 2024-03-31.": (
                pl.col("has_bad_follow_up")
            ),
        }
        for fault, test in (skipping | others).items():
            found = rows.filter(test)
            if len(found):
                message = f"{file}, {name_rows(found['row'].unique().sort())}: {fault}"
                self._warn(name, message, len(found))
            for (owner,), own in found.group_by("owner"):
                self.unread.add(
                    (owner, f"{file}, {name_rows(own['row'].unique().sort())}: {fault}")
                )
            if fault in skipping:
                rows = rows.remove(test)
        return rows

    def _refuse(self, name: str, owner: str | None, error: StillhereError) -> None:
        self.is_complete = False
        fault = re.sub(ADDRESS, "…", str(error))
        self._warn(name, f"{fault} The contacts that were read before are kept.")
        self.unread.add((owner, fault))

    def _without_names(self, file: str) -> str:
        """A subfolder may be named after its adviser, so it is shown only if it is a code."""
        *folders, name = file.split("/")
        parts = [each if self._code_of(each) and "@" not in each else "…" for each in folders]
        return "/".join([*parts, re.sub(ADDRESS, "…", name)])

    def _warn(self, name: str, message: str, rows: int | None = None) -> None:
        self.ctx.report(Finding("contacts", "warning", message, name, rows=rows, as_of=self.as_of))

    def _named_in(self, file: str) -> str | None:
        """The one caseload that a file or its folder is named after."""
        name = re.sub(r"\d{4}-\d\d-\d\d", "", file)
        named = [
            code
            for code in self._codes
            if re.search(rf"(?<![^\W_]){re.escape(code)}(?![^\W_])", name, re.IGNORECASE)
        ]
        return max(named, key=len, default=None)

    def _code_of(self, text: str) -> str | None:
        """Anything else may be a name, which is never stored."""
        known = self._staff | {code.lower(): code for code in self._codes}
        is_code = re.fullmatch(r"(?=.*\d)[\w-]{1,40}", text, re.ASCII)
        return known.get(text.lower()) or (text if is_code else None)

    @cached_property
    def _caseloads(self) -> pl.DataFrame:
        return self.ctx.db.query("outreach/contacts/caseloads", as_of=self.as_of)

    @cached_property
    def _codes(self) -> list[str]:
        return sorted({*self._caseloads["caseload"], UNASSIGNED})

    @cached_property
    def _staff(self) -> dict[str, str]:
        """Each member's code, under it and their address. The server tells of any fault."""
        with suppress(DataError):
            members = staff.read(self.ctx.settings.web.staff)
            return {k.lower(): m.code for m in members for k in (m.code, m.login, m.email) if k}
        return {}


def questions(settings: Settings, as_of: date) -> Iterator[Question]:
    """For `check`, which stores nothing and so may quote an outcome. A bad file is an error."""
    for name, source in sources(settings).items():
        with scratch_folder() as scratch:
            tables = source.tables(settings, Path(scratch), as_of)
            unknown = [
                text
                for file, path in tables.items()
                for text in source.rows(path, file, name).filter(pl.col("outcome").is_null())[
                    "typed"
                ]
            ]
        labels = {fold(text): text for text in unknown if re.fullmatch(r"[^@\0]{1,40}", text)}
        lines = [toml_line("columns", {"outcome": BLANK})] * (NO_COLUMN in unknown)
        if 0 < len(labels) <= _MOST_QUOTED:
            lines.append(toml_line("outcomes", dict.fromkeys(sorted(labels.values()), BLANK)))
        if lines and source.path and source.path == settings.outreach.contacts:
            path = str(source.path).removeprefix(f"{settings.root}/")
            lines = ['kind = "contacts"', toml_line("path", path), *lines]
        if lines:
            text = (
                f"The outcome of {len(unknown):,} of the contacts is not known. Each is one of: "
                f"{', '.join(OUTCOMES)} or ignore. {_WITHHELD}"
            )
            yield Question("contacts", text, f"sources.{toml_key(name)}", tuple(lines), name)


def _digest(*texts: str) -> str:
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:16]
