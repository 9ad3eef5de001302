"""Keeping the published messages true to the outbox, also through a restore."""

from dataclasses import dataclass
from datetime import date, timedelta

import polars as pl

from stillhere.tasks.advising import outbox
from stillhere.tasks.advising.outbox import Outbox
from stillhere.tasks.advising.store import Store
from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context
from stillhere.tasks.warehouse.state import recall, remember

CHECK = "messages"
MESSAGES, ITEMS, _CHOICES = TABLES = (
    "published.messages",
    "published.message_items",
    "published.message_choices",
)
PREVIEW, HELD, HELD_OUT = "preview", "held", "held out"
PAUSE = "messages_paused_until"
_DELIVERY = pl.Schema(dict.fromkeys(outbox.COLUMNS, pl.String()) | {"as_of": pl.Date()})


@dataclass(frozen=True)
class Settled:
    # An outbox that cannot be used costs nobody their scores.
    is_usable: bool


def settle(ctx: Context) -> Settled:
    """Close the messages whose morning has passed, and publish what became of each."""
    try:
        _settle(ctx)
    except StillhereError as error:
        warn_of(ctx, error)
        return Settled(is_usable=False)
    return Settled(is_usable=True)


def warn_of(ctx: Context, error: StillhereError) -> None:
    finding = Finding(CHECK, "warning", f"{error} Until then, no student gets a message.")
    if finding not in ctx.findings:
        ctx.report(finding)


def _settle(ctx: Context) -> None:
    box = Outbox(Store(ctx.settings.web_store))
    since = ctx.db.query("messages/first_open").item()
    if not (since or box.store.exists):
        return
    if ctx.today:
        box.close_before(ctx.today - timedelta(1))
    choices = ctx.db.connection.table(_CHOICES).limit(0).pl().schema
    ctx.db.execute(
        "messages/settle",
        deliveries=pl.DataFrame(box.since(since or date.min), _DELIVERY, orient="row"),
        choices=pl.DataFrame(box.choices(), choices, orient="row").unique(),
        since=since,
    )


def carry_over(ctx: Context, later: list[pl.DataFrame], *, had_store: bool) -> None:
    """After a restore, put back the later TABLES. If who had a message is lost, wait a week."""
    if later:
        names = ("later_messages", "later_items", "later_choices")
        ctx.db.execute("messages/carry_over", **dict(zip(names, later, strict=True)))
    settings = ctx.settings.messages
    is_lost = not later and (settings.crm or (settings.send and not had_store))
    if is_lost and ctx.today:
        remember(ctx.db, PAUSE, str(ctx.today + timedelta(outbox.REST_DAYS - 1)))
    settle(ctx)


def is_paused(ctx: Context, as_of: date) -> bool:
    until = recall(ctx.db, PAUSE)
    if not until or as_of >= date.fromisoformat(until):
        return False
    message = (
        f"No messages are chosen until the run for {until}, since the restore lost the record of "
        "who had one just before it."
    )
    ctx.report(Finding(CHECK, "warning", message, as_of=as_of))
    return True
