"""Who did what in each row of the report. No name or description goes further than this."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from stillhere.tasks.sources.header import fold
from stillhere.tasks.sources.mapping import ROUNDED, is_rounded, plain_id

_VOCABULARY = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text("utf-8"))
_EVENTS, _KINDS = _VOCABULARY["events"], _VOCABULARY["kinds"]

_USER = r"(?:[Tt]he )?[Uu]ser (?:with )?(?:the )?(?:id|ID)?:? ?'?(-?\d+)'?"
# Typed text comes late in a description, so what decides a row is matched from its start.
_SUBJECT = rf"^{_USER},? ?(?:has |have )?"
# The user named first had something done to them, by Moodle or by whoever is named after "by".
_PASSIVE = r"^(?:had|been|was|completed the course with)\b"
_AGENT = rf"ed by {_USER}"
_LOGGED_IN_AS = r"^.+? (?:as|en tant que) (.+)$"
_ORIGINS = ["web", "ws", "cli", "restore"]


def interpret(rows: pl.DataFrame, by_pseudonym: bool) -> pl.DataFrame:
    """Each row as a staged event, but for its time and id.

    Two more columns are `detail`, which tells it from other events of the same user and time in
    a download of any language, and `moodle_course`, the course's id if the row gives it away.
    """
    text, deed, name = pl.col("description"), pl.col("deed"), pl.col("event_name")
    rows = rows.with_columns(
        # Some versions of Moodle leave the quotes escaped for HTML.
        description=text.str.replace_all(r"&#0?39;|&apos;|&quot;|[‘’\"]", "'").str.replace_all(
            r"\s+", " "
        )
    ).with_columns(deed=text.str.replace(_SUBJECT, ""))
    actor = (
        pl.when(text.str.contains(_SUBJECT) & ~deed.str.contains(_PASSIVE))
        .then(text.str.extract(_SUBJECT))
        .otherwise(text.str.extract(_AGENT))
    )
    rows = rows.with_columns(
        actor=actor,
        event_name=pl.coalesce(
            *(
                pl.when(deed.str.contains(f"^(?:{event['deed']})")).then(pl.lit(short_name))
                for short_name, event in _EVENTS.items()
            ),
            _by_title(rows["event_name"], _EVENTS),
            pl.lit("other"),
        ),
    )

    shown = pl.col("student_id" if by_pseudonym else "user")
    impersonated = shown.str.contains(_LOGGED_IN_AS)
    if by_pseudonym:
        user = plain_id(shown.str.replace(_LOGGED_IN_AS, "$1"))
        # A pseudonymised file need not agree with its descriptions, or have any.
        ids = pl.lit("")
    else:
        user = pl.when(~pl.col("actor").str.contains(r"^(0+|-\d+)$")).then("actor")
        impersonated |= _has_a_longer_name(shown, user)
        # The users' own ids are left out, or a digest of this would undo their hashing.
        others = text.str.replace_all(_USER, "").str.extract_all(r"id '\d+'")
        ids = others.list.eval(pl.element().sort()).list.join("")
    to_another = pl.coalesce(
        deed.str.extract(_USER) != pl.col("actor"), pl.col("affected_user") != shown
    )
    origin = pl.col("origin").str.to_lowercase().fill_null("web")
    return rows.select(
        "file",
        "row",
        "event_name",
        problem=pl.coalesce("problem", pl.when(is_rounded(user)).then(pl.lit(ROUNDED))),
        lms_course_id="course_id",
        lms_user_id=user,
        kind=_kind(rows["component"]),
        object_id=text.str.extract(r"course module (?:with )?id '([0-9]{1,18})'").cast(pl.Int64),
        origin=pl.when(origin.is_in(_ORIGINS)).then(origin).otherwise(pl.lit("other")),
        impersonated=impersonated.fill_null(False),
        staff_only=name.is_in(_done_by("staff"))
        | (name.is_in(_done_by("staff_to_others")) & to_another.fill_null(False)),
        detail=pl.concat_str(name.is_in(_done_by("moodle")), ids, ignore_nulls=True),
        moodle_course=pl.when(name == "course_viewed").then(
            deed.str.extract(r"course with id '(\d+)'")
        ),
    )


def _has_a_longer_name(shown: pl.Expr, user: pl.Expr) -> pl.Expr:
    """In any language, "X as Y" is a name that holds the one that the user otherwise has."""
    own = shown.sort_by(shown.str.len_chars(), shown, nulls_last=True).first().over(user)
    longer = shown.str.count_matches(" ") >= own.str.count_matches(" ") + 2
    return user.is_not_null() & longer & shown.str.contains(own, literal=True)


def _kind(components: pl.Series) -> pl.Expr:
    module = pl.col("deed").str.extract(r"the '?(\w+)'? (?:activity )?with (?:the )?course module")
    return pl.coalesce(
        pl.when(pl.col("event_name") == "course_viewed").then(pl.lit("home")),
        *(
            pl.when(module.is_in(kind["modules"])).then(pl.lit(name))
            for name, kind in _KINDS.items()
        ),
        _by_title(components, _KINDS),
        pl.when(pl.col("event_name") == "course_module_viewed").then(pl.lit("content")),
        pl.lit("other"),
    )


def _by_title(titles: pl.Series, entries: Mapping[str, Any]) -> pl.Series:
    folded = {fold(title): name for name, entry in entries.items() for title in entry["titles"]}
    found = {title: folded.get(fold(title)) for title in titles.drop_nulls().unique()}
    return titles.replace_strict(found, default=None, return_dtype=pl.String)


def _done_by(by: str) -> list[str]:
    return [name for name, event in _EVENTS.items() if event["by"] == by]
