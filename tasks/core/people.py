"""Which account was whose, and which ids are one person's."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context
from stillhere.tasks.core.holds import Hold
from stillhere.tasks.core.matching_files import MatchingFiles, read_id_changes
from stillhere.tasks.ingest.ids import hash_ids
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import Warehouse

PAIRED = dict.fromkeys(["source", "lms_user_id", "student_id"], pl.String) | {
    "lists_accounts": pl.Boolean
}
MOODLE_GUEST = "1"
PEOPLE = {"student_id": pl.String, "person_id": pl.String, "position": pl.Int32}


@dataclass(frozen=True)
class Identities:
    # Each course's people, under every code and id that lists them.
    rolls: pl.DataFrame
    # The accounts and places whose rows count for them.
    members: pl.DataFrame
    # The accounts of the sources whose accounts the student crosswalk lists.
    paired_accounts: pl.DataFrame
    holds: list[Hold]


def declared_pairs(settings: Settings) -> list[tuple[str, str]]:
    return read_id_changes(settings).select("old_id", "new_id").rows()


def join_up(changes: Iterable[tuple[str, str]]) -> list[list[str]]:
    """Each person's ids, oldest first, given pairs of an old and a new one."""
    ids_of: dict[str, list[str]] = {}
    for old, new in changes:
        before, after = ids_of.get(old, [old]), ids_of.get(new, [new])
        if before != after:
            ids = before + after
            ids_of |= dict.fromkeys(ids, ids)
    return [ids for student_id, ids in ids_of.items() if student_id == ids[0]]


def paired_accounts(db: Warehouse, settings: Settings, crosswalk: pl.DataFrame) -> pl.DataFrame:
    if crosswalk.is_empty():
        return pl.DataFrame(schema=PAIRED)
    return db.query(
        "core/people/paired_accounts",
        student_crosswalk=crosswalk,
        with_moodle_ids=_with_moodle_ids(settings),
    )


def _with_moodle_ids(settings: Settings) -> list[str]:
    return [name for name, source in settings.sources.items() if source.has_moodle_ids]


def identify(
    ctx: Context, files: MatchingFiles, reassignments: pl.DataFrame, listings: pl.DataFrame
) -> Identities:
    """Fill accounts, people and former_ids."""
    db, settings = ctx.db, ctx.settings
    paired = paired_accounts(db, settings, files.student_crosswalk)
    with_moodle_ids = _with_moodle_ids(settings)
    claims = db.query(
        "core/people/claims",
        paired_accounts=paired,
        with_moodle_ids=with_moodle_ids,
        guest=hash_ids(settings, pl.Series([MOODLE_GUEST])).item(),
    )
    declared = files.id_changes
    if len(declared):
        declared = db.query("core/people/declared", id_changes=declared, claims=claims)
    changes = db.query(
        "core/people/account_changes",
        claims=claims,
        declared=declared,
        reassignments=reassignments,
        corrected_on=settings.matching.corrected_on,
        timezone=settings.timezone,
    )
    db.execute(
        "core/people/accounts",
        claims=claims,
        account_changes=changes,
        paired_accounts=paired,
        with_moodle_ids=with_moodle_ids,
        timezone=settings.timezone,
    )
    pairs = [changes.filter(meaning="renumbered"), declared.drop_nulls()]
    persons = join_up(pair for each in pairs for pair in each.select("old_id", "new_id").rows())
    rows = [(each, ids[0], position) for ids in persons for position, each in enumerate(ids)]
    db.refill("people", pl.DataFrame(rows, PEOPLE, orient="row"))
    _report(ctx, changes, declared)
    _report_forgotten(ctx, paired)
    _report_unpaired(ctx, paired, claims)

    rolls = db.query("core/people/rolls", listings=listings)
    db.execute("core/people/former_ids", rolls=rolls, listings=listings)
    unclear = []
    if "unclear" in changes["meaning"]:
        unclear = db.query(
            "core/people/unclear_courses", account_changes=changes, rolls=rolls
        ).rows()
    holds = [
        Hold(
            course_id,
            "accounts_changed",
            day,
            f"About {day}, accounts of source {source} were given other students' ids, so "
            f"{course_id} is held. If the accounts went to other people, as when a site is "
            f"rebuilt, set reassigned_on = [{day}] under [matching]. If the ids had been wrong all "
            f"along, set corrected_on = [{day}].",
        )
        for course_id, day, source in unclear
    ]
    members = db.query("core/people/members", rolls=rolls)
    return Identities(rolls, members, paired.filter("lists_accounts"), holds)


def _report_unpaired(ctx: Context, paired: pl.DataFrame, claims: pl.DataFrame) -> None:
    path = ctx.settings.matching.student_crosswalk
    if path and paired.is_empty():
        message = (
            f"{path.name} pairs no id, so it is not used. Its lms_user_id must be as in a source "
            "that has no table of users; for one that has, set user_field under [matching]."
        )
        ctx.report(Finding("student_crosswalk", "warning", message))
    # A registrar's students who have no account are reported course by course.
    if path and not ctx.settings.has_registrar:
        unpaired = claims.join(paired, "source", "semi").filter(pl.col("borne_id").is_null())
        for source, ids in unpaired.group_by("source").len().sort("source").rows():
            message = (
                f"{path.name} lacks {ids:,} of the ids of source {source}, so they are not scored. "
                "Add any that are students'."
            )
            ctx.report(Finding("student_crosswalk", "warning", message, source, rows=ids))


def _report_forgotten(ctx: Context, paired: pl.DataFrame) -> None:
    """Only `forget` can reach the backups, and the bytes that deleted rows leave."""
    found = ctx.db.query("core/people/forgotten_accounts", paired_accounts=paired)
    for source, accounts in found.rows():
        message = (
            f"Source {source} has stored rows that matching.student_crosswalk now pairs with a "
            "forgotten student. Run `stillhere forget` again for each such student in that file."
        )
        ctx.report(Finding("forgotten_student", "warning", message, source, rows=accounts))


def _report(ctx: Context, changes: pl.DataFrame, declared: pl.DataFrame) -> None:
    changed = changes.filter(
        (pl.col("meaning") != "corrected") | (pl.col("old_id") != pl.col("new_id"))
    )
    kinds = changed.group_by("source", "meaning").agg(pl.len(), pl.max("seen_on")).sort(pl.all())
    for source, meaning, rows, day in kinds.rows():
        message = f"Changes of account taken as {meaning}: {rows:,}, the last seen on {day}."
        ctx.report(Finding(f"accounts.{meaning}", "info", message, source, rows=rows))
    for source, rows in changes.filter("was_overwritten").group_by("source").len().rows():
        message = (
            f"Source {source} was rebuilt before the upgrade, and who held {rows:,} of its "
            "accounts until then was not kept. Their earlier activity counts for nobody. To get "
            "it back, `stillhere restore` a backup from before the rebuild."
        )
        ctx.report(Finding("accounts.overwritten", "info", message, source, rows=rows))
    today = ctx.db.query("core/newest_day").item()
    for course_id, day in ctx.db.query("core/people/likely_id_changes", today=today).rows():
        message = (
            f"In the extract of {day}, a new id has taken the place of a student of {course_id}. "
            "If they are one person, add the two ids to the file of id_changes under [matching]."
        )
        ctx.report(Finding("id_changes", "warning", message, course_id=course_id))
    unknown = declared.filter(pl.col("old_id").is_null() | pl.col("new_id").is_null())
    if len(unknown):
        message = (
            f"The file of matching.id_changes has an id that no source has in {len(unknown):,} of "
            f"its rows, first at row {unknown['row'][0]}. Correct or remove them."
        )
        ctx.report(Finding("id_changes", "warning", message, rows=len(unknown)))
