"""One code or id from each side, which shows at a glance why the two do not match."""

from collections.abc import Iterator
from datetime import date

from stillhere.tasks.context import Context
from stillhere.tasks.core import funnel


def of_codes(ctx: Context, course_id: str, as_of: date, source: str | None = None) -> str | None:
    about = {"course_id": course_id, "source": source, "as_of": as_of}
    for name, code, is_telling in ctx.db.query("core/meaning/nearest_code", **about).rows():
        if is_telling:
            return f"The registrar has {course_id}, where source {name} has {code}."
    return None


def of_ids(ctx: Context, course_id: str, source: str | None = None) -> str | None:
    """Only in a rehearsal, since a run keeps its messages where `forget` does not reach."""
    if not ctx.gathers_questions or ctx.settings.matching.hash_key_env:
        return None
    about = {"course_id": course_id, "source": source}
    for listed, name, borne in ctx.db.query("core/meaning/unmatched_ids", **about).rows():
        other = f"the id {borne}" if borne else "accounts with no id"
        return f"The roll has the id {listed}, where source {name} has {other}." if listed else None
    return None


def of_the_funnel(ctx: Context, as_of: date) -> Iterator[str]:
    """For the first courses that it found to be off the platform, or to have no student on it."""
    for check in (funnel.NOT_ON_LMS, funnel.NOBODY_MATCHES):
        found = [each.course_id for each in ctx.findings if each.check_name == check]
        examples = (
            of_codes(ctx, each, as_of) if check == funnel.NOT_ON_LMS else of_ids(ctx, each)
            for each in filter(None, found[:5])
        )
        if example := next(filter(None, examples), None):
            yield example
