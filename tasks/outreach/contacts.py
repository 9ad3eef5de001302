"""The contacts that advisers really made, read back from their files."""

from datetime import date
from pathlib import Path

import polars as pl

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context
from stillhere.tasks.outreach.typed_ids import recognise, report_skipped
from stillhere.tasks.sources.dates import parse_times
from stillhere.tasks.sources.tabular import MAX_FILES, find_files, read_table

SPELLINGS = {
    "student_id": ["student_id", "student", "user_id"],
    "contacted_on": ["contacted_on", "contact_date", "date"],
    "outcome": ["outcome", "contact_outcome"],
    "listed_on": ["list_date", "as_of"],
}
DO_NOT_CONTACT = "do not contact"
# The last lifts the one before it.
OUTCOMES = ("reached", "no answer", "referred", DO_NOT_CONTACT, "contact again")
# Most contacts follow a listing within this many days, which tells 03/04 from 04/03.
USUAL_DELAY = 14
_CONTACTS = pl.Schema(
    {
        "as_of": pl.Date(),
        "student_id": pl.String(),
        "outcome": pl.String(),
        "file": pl.String(),
        "is_undated_request": pl.Boolean(),
    }
)


def files(pattern: Path) -> list[Path]:
    """A folder may be empty until the first contact is made. One that is not there is a fault."""
    folder = next(path for path in (pattern, *pattern.parents) if not set("*?[") & set(str(path)))
    try:
        return find_files(pattern)
    except DataError:
        if folder.is_dir() and len(list(folder.iterdir())) <= MAX_FILES:
            return []
        raise


def read(path: Path) -> pl.DataFrame:
    """The rows that have a date or an outcome. In a list handed back, the rest were not tried.

    An empty outcome is "reached", and one that is not in `OUTCOMES` becomes null. In a list
    handed back, an outcome with no date takes the list's.
    """
    required, optional = ["student_id", "contacted_on"], ["outcome", "listed_on"]
    rows = read_table(path, required, optional, spellings=SPELLINGS)
    typed = pl.col("outcome").str.to_lowercase().str.replace_all(r"[\W_]", "").fill_null("reached")
    known = {outcome.replace(" ", ""): outcome for outcome in OUTCOMES}
    return rows.filter(pl.coalesce("contacted_on", "outcome").is_not_null()).with_columns(
        is_dated=pl.col("contacted_on").is_not_null(),
        contacted_on=pl.coalesce("contacted_on", "listed_on"),
        outcome=typed.replace_strict(known, default=None, return_dtype=pl.String),
    )


def load(ctx: Context, as_of: date) -> None:
    """Make published.outreach_contacts say what the files say, so a mistake can be taken back.

    One adviser's file must not cost everyone their scores, so a fault is only a warning.
    """
    pattern = ctx.settings.outreach.contacts
    if pattern is None:
        return
    found, faults = [pl.DataFrame(schema=_CONTACTS)], []
    try:
        paths = files(pattern)
    except DataError as error:
        paths, faults = [], [str(error)]
    for path in paths:
        try:
            found.append(_contacts_in(ctx, as_of, path))
        except DataError as error:
            faults.append(str(error))
    for fault in faults:
        message = f"{fault} Until then, the contacts already stored are kept."
        ctx.report(Finding("contacts", "warning", message, as_of=as_of))
    ctx.db.execute(
        "outreach/store_contacts", contacts=pl.concat(found), complete=not faults, as_of=as_of
    )


def _contacts_in(ctx: Context, as_of: date, path: Path) -> pl.DataFrame:
    rows = recognise(ctx, read(path))

    def following_a_listing(times: pl.Series) -> int:
        contacts = rows.select("student_id", as_of=times.dt.date())
        return ctx.db.query("outreach/prompt_contacts", contacts=contacts, days=USUAL_DELAY).item()

    doubtful = rows.filter(~pl.col("contacted_on").str.contains(r"^\d{4}"))["row"]
    start = f", from row {doubtful[0]}," if len(doubtful) else ""
    times = parse_times(
        rows["contacted_on"],
        f"The column contacted_on of {path.name}{start}",
        rows=rows["row"],
        order=ctx.settings.outreach.date_order,
        timezone=ctx.settings.timezone,
        evidence=[following_a_listing],
        remedy="write them like 2024-03-31, or set date_order under [outreach]",
    )
    # A request not to be contacted is honoured even if its date is missing.
    is_request = pl.col("outcome") == DO_NOT_CONTACT
    rows = rows.with_columns(as_of=times.dt.date(), file=pl.lit(path.name)).with_columns(
        is_undated_request=is_request & (~pl.col("is_dated") | pl.col("as_of").is_null())
    )
    requests = rows.filter(is_request, pl.col("student_id").is_not_null())
    rows = rows.join(requests, "row", how="anti", maintain_order="left")
    faults = {
        "student_id": "no such student is known, so the contact was skipped; check the id.",
        "as_of": "the date is missing or unreadable, so the contact was skipped; "
        "write it like 2024-03-31.",
        "outcome": "the outcome is unknown, so the contact was skipped; "
        f"use one of: {', '.join(OUTCOMES)}.",
    }
    for column, fault in faults.items():
        skipped = rows.filter(pl.col(column).is_null())["row"].to_list()
        report_skipped(ctx, as_of, "contacts", path.name, skipped, fault)
    return pl.concat(
        [rows.select(_CONTACTS.names()).drop_nulls(), requests.select(_CONTACTS.names())]
    )
