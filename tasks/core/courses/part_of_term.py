"""Offerings with their term's dates, which the platform says fill only part of the term."""

from datetime import date, timedelta

from stillhere.tasks.base.questions import Question, toml_key
from stillhere.tasks.context import Context
from stillhere.tasks.core.courses.links import Span
from stillhere.tasks.core.courses.offering import Offering
from stillhere.tasks.core.holds import Hold

# Also in sql/core/courses.sql and funnel.sql.
CHECK = "late_start"
_LATE = timedelta(weeks=2)
# A platform's course often ends with the classes, some weeks before the exams do.
_EARLY = timedelta(weeks=6)


def settle(ctx: Context, offering: Offering, span: Span, today: date) -> list[Hold]:
    """Hold one that may start late, since its whole class would seem never to have begun."""
    own, term = offering.own_calendar(ctx.settings), offering.term_calendar(ctx.settings)
    starts = [use.dates.start for use in offering.uses if use.dates.start]
    ends = [use.dates.end for use in offering.uses if use.dates.end]
    course_id, (start, end) = offering.course_id, span
    table = f"courses.{toml_key(course_id)}"
    if not starts or offering.closed_on or offering.calendar(ctx.settings).rolling:
        return []
    if term.start and not own.start and start + _LATE <= min(starts) <= end:
        text = (
            f"{course_id} starts on {min(starts)} on {ctx.settings.platform}, but its term starts "
            f"on {start}, and no extract gives its own dates. It is neither scored nor learnt from "
            f"until its start is known. If it starts with its term, give {start} instead."
        )
        question = Question(CHECK, text, table, (f"start = {min(starts)}",), course_id=course_id)
        ctx.ask(question)
        return [Hold(course_id, CHECK, start, question.message)]
    if term.end and not own.end and ends and start < max(ends) <= end - _EARLY and today <= end:
        text = (
            f"{course_id} ends on {max(ends)} on {ctx.settings.platform}, but is scored until its "
            f"term ends on {end}. If that is right, give {end} instead."
        )
        ctx.ask(Question("early_end", text, table, (f"end = {max(ends)}",), course_id=course_id))
    return []
