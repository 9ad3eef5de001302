"""One night's messages. Once issued, a message is never changed, though it may be dropped."""

from datetime import date, timedelta

import polars as pl
from polars import col

from stillhere.tasks.advising import outbox
from stillhere.tasks.advising.outbox import Outbox
from stillhere.tasks.advising.store import Store
from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.base.findings import Finding, Status, name_some
from stillhere.tasks.context import Context
from stillhere.tasks.core import freshness
from stillhere.tasks.ingest.acceptances import is_accepted
from stillhere.tasks.messages import rule, states, trial
from stillhere.tasks.messages.states import CHECK, HELD, HELD_OUT, ITEMS, MESSAGES, PREVIEW
from stillhere.tasks.outreach import contacts, decisions

# Fewer than this are no sign of a fault, however small the class.
_FEW = 5
_SAME_POINT = ["student_id", "course_id", "kind", "assessment_id", "due_on"]


def choose(ctx: Context, as_of: date, enrolments: pl.DataFrame) -> None:
    """Publish the messages for some enrolments, with their circumstances, and the trial's result.

    Only a run for yesterday makes any that can be sent.
    """
    is_live = ctx.today == as_of + timedelta(1)
    # A later run for the same date leaves its real messages as they are.
    if states.settle(ctx).is_usable and (
        is_live or ctx.db.of_date(MESSAGES, as_of)["replayed"].all()
    ):
        wanted = _wanted(ctx, as_of, enrolments, is_live=is_live)
        try:
            _issue(ctx, as_of, wanted, is_live=is_live)
        except StillhereError as error:
            states.warn_of(ctx, error)
    trial.evaluate(ctx, as_of)


def _wanted(ctx: Context, as_of: date, enrolments: pl.DataFrame, *, is_live: bool) -> pl.DataFrame:
    """The items of tonight's messages, with whether each one's class `is_unusual`."""
    db = ctx.db
    if enrolments.is_empty() or (is_live and states.is_paused(ctx, as_of)):
        decisions.record(db, as_of, decisions.MESSAGE, decisions.because("paused", enrolments))
        return ctx.db.of_date(ITEMS, as_of).clear()
    classes = (
        enrolments.filter(status="scored", scored_on=as_of)
        .remove(col("course_id").is_in(_in_doubt(ctx, as_of)))
        .join(db.query("messages/teaching", as_of=as_of), "course_id", how="semi")
    )
    up_to_date = classes.join(_with_old_work(ctx, as_of, classes), "course_id", how="anti")
    pieces = db.query(
        "messages/pieces",
        students=up_to_date.select(*rule.ENROLMENT, "enrolled_on"),
        as_of=as_of,
        late_days=rule.LATE_DAYS,
    )
    sends = is_live and bool(ctx.settings.messages.channel)
    given = {"as_of": as_of, "replayed": not is_live, "sends": sends}
    told = db.query("messages/told", **given, first_start=enrolments["start_date"].min())
    with_pieces = classes.drop("next_piece").join(pieces, rule.ENROLMENT, how="left")
    items = rule.items(with_pieces, told, as_of, ctx.settings)

    # A real message also heeds a no that came after midnight.
    until = as_of + timedelta(is_live)
    spared = db.query(
        "messages/spared",
        **given,
        until=until,
        rest_days=outbox.REST_DAYS,
        keeps_contacts=contacts.are_kept(ctx, as_of),
    )
    barred = decisions.because("barred", db.query("outreach/do_not_contact", as_of=until))
    spared = pl.concat([barred, spared]).join(
        items, "student_id", how="semi", maintain_order="left"
    )
    waiting = enrolments.filter(status="scored").join(up_to_date, rule.ENROLMENT, how="anti")
    passed_over = pl.concat([spared, decisions.because("course", waiting)])
    decisions.record(db, as_of, decisions.MESSAGE, passed_over)
    is_unusual = col("course_id").is_in(_unusual(ctx, as_of, items, classes))
    return items.with_columns(is_unusual=is_unusual).join(spared, "student_id", how="anti")


def _with_old_work(ctx: Context, as_of: date, classes: pl.DataFrame) -> pl.DataFrame:
    old = freshness.old_work(ctx, as_of, classes["course_id"].unique().to_list())
    if not old.is_empty():
        message = (
            f"No message names the work of {name_some(old['course_id'])}, since its newest "
            f"download may lack hand-ins up to {as_of}. Download it each day."
        )
        ctx.report(Finding(CHECK, "info", message, rows=len(old), as_of=as_of))
    return old


def _in_doubt(ctx: Context, as_of: date) -> list[str]:
    """The courses that this run has held, or scored without some of their data."""
    return [
        found.course_id
        for found in ctx.findings
        if found.course_id
        and found.as_of == as_of
        and (found.status == "held" or found.check_name in (freshness.CHECK, freshness.STALE))
    ]


def _issue(ctx: Context, as_of: date, wanted: pl.DataFrame, *, is_live: bool) -> None:
    db, box = ctx.db, Outbox(Store(ctx.settings.web_store))
    channel = ctx.settings.messages.channel
    stored = ctx.db.of_date(MESSAGES, as_of)
    is_open = col("replayed") | (col("state") == HELD)
    for table in (MESSAGES, ITEMS):
        db.delete(table, stored.filter(is_open).select("as_of", "student_id"))
    issued = stored.remove(is_open)
    if is_live:
        # These are from a run that failed before its commit.
        box.discard(as_of, box.states(as_of).keys() - set(issued["student_id"]))
    untrue = (
        ctx.db.of_date(ITEMS, as_of)
        .join(issued.filter(col("state").is_in(outbox.WAITING)), "student_id", how="semi")
        .join(wanted, _SAME_POINT, how="anti", nulls_equal=True)
    )
    for student in untrue["student_id"].unique():
        box.take(as_of, student, outbox.DROPPED)

    new = wanted.join(db.query("messages/issued", as_of=as_of), "student_id", how="anti")
    if not new.is_empty():
        state = (
            pl.when(col("student_id").is_in(new.filter("is_unusual")["student_id"].implode()))
            .then(pl.lit(HELD))
            .when("is_held_out")
            .then(pl.lit(HELD_OUT))
            .otherwise(pl.lit(outbox.READY if is_live else PREVIEW))
        )
        rows = trial.with_arms(new.filter(place=1), ctx.settings.messages).with_columns(
            state=state, replayed=not is_live, channel=pl.lit(channel, pl.String)
        )
        # Before the warehouse's commit, so that no message is published that the outbox lacks.
        box.add(rows.filter(state=outbox.READY).select(outbox.COLUMNS).rows())
        for table, added in ((MESSAGES, rows), (ITEMS, new)):
            db.insert(table, added.select(db.connection.table(table).columns))
    if is_live:
        states.settle(ctx)


def _unusual(
    ctx: Context, as_of: date, wanted: pl.DataFrame, enrolments: pl.DataFrame
) -> list[str]:
    """A wrong deadline or a broken feed makes most of a class look behind at once.

    Those who are spared tonight count too, or a fault would pass in two halves.
    """
    settings = ctx.settings.messages
    sizes = enrolments.group_by("course_id").len("size")
    classes = (
        wanted.group_by("course_id")
        .agg(col("student_id").n_unique().alias("len"), col("kind").mode().min())
        .join(sizes, "course_id")
        .filter(col("len") >= _FEW, col("len") > settings.max_share * col("size"))
        .sort("course_id")
    )
    if classes.is_empty():
        return []
    if is_accepted(ctx.db, CHECK, None, as_of):
        message = f"An operator accepted the many messages to {name_some(classes['course_id'])}."
        ctx.report(Finding(CHECK, "accepted", message, as_of=as_of))
        return []
    for course_id, count, kind, size in classes.rows():
        message = (
            f"Messages to {count:,} of the {size:,} students of {course_id} are held, since so "
            f'many at once (mostly "{kind}") can mean a wrong deadline or missing data. If they '
            f"are right, do `stillhere accept {CHECK} --as-of {as_of}`, and run again."
        )
        status: Status = "warning" if settings.channel else "info"
        ctx.report(Finding(CHECK, status, message, None, course_id, count, as_of))
    return classes["course_id"].to_list()
