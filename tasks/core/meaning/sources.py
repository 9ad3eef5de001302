"""Whether each source's rows belong to any student and course."""

from collections.abc import Iterator
from datetime import date

from stillhere.tasks.context import Context
from stillhere.tasks.core import funnel
from stillhere.tasks.core.meaning import examples
from stillhere.tasks.core.meaning.measure import Measure, Reading

CHECK = "source_unmatched"
# Fewer could be the staff who are trying it out.
LEAST_PEOPLE = 5


def measures(ctx: Context, as_of: date) -> Iterator[Measure]:
    when = {"as_of": as_of, "timezone": ctx.settings.timezone}
    for name, source in ctx.settings.sources.items():
        if source.registrar:
            continue
        about = {"source": name, "value_names": source.value_names}
        matches = (
            ctx.db.query("core/meaning/has_accounts", source=name, as_of=as_of).item()
            or ctx.db.query("core/meaning/source_matches", **about, **when).item()
        )
        if matches:
            yield Measure(CHECK, name, name, matches, "")
            continue
        people, has_course = ctx.db.query("core/meaning/source_rows", source=name, **when).row(0)
        if people >= LEAST_PEOPLE:
            explain = _no_student if has_course or source.value_names else _no_course
            yield Measure(CHECK, name, name, matches, explain(ctx, Reading.of(ctx, name), as_of))
    if not ctx.db.has_rows("courses"):
        yield from _rolls_without_a_course(ctx)


def _no_course(ctx: Context, reading: Reading, as_of: date) -> str:
    codes = reading.column("course_id") if reading.headers else "its courses' codes"
    example = examples.of_codes(ctx, _latest_course(ctx, as_of), as_of, reading.source)
    return (
        f"No row of source {reading.source} is in a course that can be scored, by {codes}. "
        f"{example or ''}{' ' * bool(example)}Probably the two sides write their codes in "
        "different ways. Set course_pattern or crosswalk under [matching]"
        f"{f', or correct columns under {reading.table}' * bool(reading.headers)}."
    )


def _no_student(ctx: Context, reading: Reading, as_of: date) -> str:
    course_id = _latest_course(ctx, as_of)
    ids = reading.column("student_id") if reading.headers else "the ids of its accounts"
    remedy = funnel.remedy_for(ctx, reading.source)
    if ctx.settings.sources[reading.source].value_names:
        remedy = "Give the source the registrar's ids and course codes"
    sentences = [
        f"Nobody in source {reading.source} matches a student of {course_id} or of any other "
        f"course, by {ids}.",
        examples.of_ids(ctx, course_id, reading.source),
        f"{remedy}.",
        f"If it is the wrong column, correct columns under {reading.table}."
        * bool(reading.headers),
    ]
    return " ".join(filter(None, sentences))


def _latest_course(ctx: Context, as_of: date) -> str:
    courses = ctx.db.connection.table("courses").pl().sort("start_date", "course_id")
    return courses.filter(courses["start_date"] <= as_of)["course_id"][-1]


def _rolls_without_a_course(ctx: Context) -> Iterator[Measure]:
    for name, students, code in ctx.db.query("core/meaning/rolls").rows():
        if name in ctx.settings.sources and students >= LEAST_PEOPLE:
            reading = Reading.of(ctx, name)
            message = (
                f"No course of source {name}, such as {code}, has dates and is wanted, by "
                f"{reading.column('course_id', 'subject', 'number', 'term')}. Probably its term "
                "has no entry. Give start and end under [terms.NAME], or correct include and "
                f"exclude under [matching] or columns under {reading.table}."
            )
            yield Measure(CHECK, name, name, 0, message)
