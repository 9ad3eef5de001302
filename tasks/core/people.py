"""Which account was whose, and which ids are one person's."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context
from stillhere.tasks.core.holds import Hold
from stillhere.tasks.core.matching_files import MatchingFiles, read_id_changes
from stillhere.tasks.settings import Settings

PAIRED = {"source": pl.String, "lms_user_id": pl.String, "student_id": pl.String}
PEOPLE = {"student_id": pl.String, "person_id": pl.String, "position": pl.Int32}


@dataclass(frozen=True)
class Identities:
    # Each course's people, under every code and id that lists them.
    rolls: pl.DataFrame
    # The accounts and places whose rows count for them.
    members: pl.DataFrame
    # The accounts that the student crosswalk names.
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


def identify(
    ctx: Context, files: MatchingFiles, reassignments: pl.DataFrame, listings: pl.DataFrame
) -> Identities:
    """Fill accounts, people and former_ids."""
    db, settings = ctx.db, ctx.settings
    paired = pl.DataFrame(schema=PAIRED)
    if len(files.student_crosswalk):
        paired = db.query("core/people/paired_accounts", student_crosswalk=files.student_crosswalk)
    claims = db.query("core/people/claims", paired_accounts=paired)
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
    with_moodle_ids = [name for name, source in settings.sources.items() if source.has_moodle_ids]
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
    return Identities(rolls, db.query("core/people/members", rolls=rolls), paired, holds)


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
