"""Whether the settings match anything.

Many that match nothing are honest: next term's dates, a grade that nobody has earned, a pattern to
exclude just in case. Only those that should have matched by now are measured.
"""

from collections.abc import Iterator
from datetime import date

import polars as pl

from stillhere.tasks.base.questions import toml_key
from stillhere.tasks.context import Context
from stillhere.tasks.core.matching_files import read_crosswalk
from stillhere.tasks.core.meaning.measure import Measure, Reading
from stillhere.tasks.core.meaning.outcomes import GRADED
from stillhere.tasks.ingest import fingerprints, memory
from stillhere.tasks.settings.section import suggestion

CHECK = "setting_unmatched"
# A source's tables of codes, each with the columns that hold those codes.
_CODES = {"statuses": ("status",), "register_marks": ("attended",), "kinds": ("kind",)}


def measures(ctx: Context, as_of: date) -> Iterator[Measure]:
    courses = ctx.db.connection.table("courses").pl()
    codes = ctx.db.query("core/meaning/codes")["code"].to_list()
    running = courses.filter(pl.lit(as_of).is_between("start_date", "end_date"))
    yield from _calendars(ctx, as_of, courses, running, codes)
    if codes:
        yield from _matching(ctx, running, codes)
    has_ended = not courses.filter(pl.col("end_date") < as_of).is_empty()
    for name in ctx.settings.sources:
        yield from _of_source(ctx, Reading.of(ctx, name), as_of, has_ended=has_ended)


def _calendars(
    ctx: Context, as_of: date, courses: pl.DataFrame, running: pl.DataFrame, codes: list[str]
) -> Iterator[Measure]:
    """Each that is under way, if some course goes without one and so may be what it meant."""
    matching = ctx.settings.matching
    skipped = [q.course_id for q in ctx.questions if q.course_id and q.check_name == "course_dates"]
    # The sources have these, though they are not scored.
    scored = set(courses["course_id"])
    unwanted = " ".join(code for code in codes if code not in scored and not matching.wants(code))
    for group, column, what in (("terms", "term", "term"), ("courses", "course_id", "course")):
        calendars = getattr(ctx.settings, group)
        declared = {name.upper() for name in (*calendars, *ctx.settings.courses)}
        lacking = [
            name or course_id
            for name, course_id in running.select(pl.col(column).alias("name"), "course_id").rows()
            if declared.isdisjoint([(name or "").upper(), course_id.upper()])
        ]
        lacking += [(group == "terms" and matching.module_and_term(c)[1]) or c for c in skipped]
        known = {name.upper() for name in (*courses[column].drop_nulls(), *codes)}
        for name, days in calendars.items() if lacking else ():
            if not (days.start or date.max) <= as_of <= (days.end or date.max):
                continue
            table = f"[{group}.{toml_key(name)}]"
            message = (
                f"{table} began on {days.start}, and no source has that {what}, while others have "
                "no entry. Probably it is misspelt, or course_pattern under [matching] does not "
                f"fit the codes; {suggestion(name, sorted(set(lacking)), 5)}"
            )
            matches = name.upper() in known or name.upper() in unwanted.upper()
            yield Measure(CHECK, None, table, matches, message)


def _matching(ctx: Context, running: pl.DataFrame, codes: list[str]) -> Iterator[Measure]:
    matching = ctx.settings.matching
    matches = {}
    if {"include", "exclude"} & matching.model_fields_set:
        matches["include or exclude"] = any(map(matching.wants, codes))
    if "course_pattern" in matching.model_fields_set:
        matches["course_pattern"] = any(map(matching.course_pattern.search, codes))
    if not running["on_lms"].all() and (pairs := read_crosswalk(ctx.settings)):
        listed = ctx.db.connection.table("history.extracts").select("course_id").distinct().pl()
        named = [course_id.upper() for _, course_id in pairs]
        matches["crosswalk"] = listed["course_id"].str.to_uppercase().is_in(named).any()
    example = min(running["course_id"], default=codes[-1])
    for key, matched in matches.items():
        message = (
            f"With {key} under [matching] as it is, no course's code fits. They are written like "
            f"{example}, so it is probably meant for other codes. Correct it, or remove it."
        )
        yield Measure(CHECK, None, key, matched, message)


def _of_source(
    ctx: Context, reading: Reading, as_of: date, *, has_ended: bool
) -> Iterator[Measure]:
    name = reading.source
    stated = {key: value for key, _, value in ctx.settings.sources[name].own_settings() if value}
    # Until a course has ended, an extract needs no column of results.
    needs = _CODES | dict.fromkeys(("grades", "pass_mark") if has_ended else (), GRADED)
    for key, columns in needs.items():
        if key in stated and reading.headers:
            message = (
                f"{key} is set under {reading.table}, but no column was taken as "
                f"{' or '.join(columns)}. Probably its header is not a usual one; name it in "
                f"columns, or remove {key}."
            )
            matches = reading.has(*columns) or (columns == GRADED and _has_results(ctx, as_of))
            yield Measure(CHECK, name, key, matches, message)

    def of_keys(key: str, column: str, *, matches: bool) -> Measure:
        message = (
            f"No key of {key} under {reading.table} is found in {reading.column(column)}. Probably "
            "they are misspelt, or it is the wrong column. Correct them, or remove the setting."
        )
        return Measure(CHECK, name, f"keys of {key}", matches, message)

    if "kinds" in stated:
        when = {"as_of": as_of, "timezone": ctx.settings.timezone}
        has_events, matches = ctx.db.query("core/meaning/kinds_match", source=name, **when).row(0)
        if has_events:
            yield of_keys("kinds", "kind", matches=matches)
    # A piece that is not yet due may not be in the gradebook yet.
    pieces = stated.get("pieces", {})
    if any((piece.due or date.min) < as_of for piece in pieces.values()):
        assumed = memory.recall(ctx.db, ctx.settings, name).assumptions
        if titles := assumed and assumed.used.get("pieces"):
            matches = not titles.isdisjoint(map(fingerprints.of_key, pieces))
            yield of_keys("pieces", "assessment_id", matches=matches)


def _has_results(ctx: Context, as_of: date) -> bool:
    """They may have come in another file than the last."""
    terms = ctx.db.query("core/term_outcomes", as_of=as_of)
    return bool((terms["passed"] + terms["failed"]).sum())
