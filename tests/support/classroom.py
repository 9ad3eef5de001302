"""One course written by hand as tables of events."""

from datetime import date, timedelta

from stillhere.tasks.features import snapshots
from stillhere.tasks.scoring import risk
from stillhere.tasks.scoring.students import student_features

# A Monday.
START = date(2022, 2, 21)
CALENDAR = f"[courses.LAB]\nstart = {START}\nend = 2022-06-26\n"


def day(number):
    return START + timedelta(number)


def source(folder, name, visits, more="", header="student,course,date"):
    """Write rows of student, day number and any further cells, and give the source's settings."""
    lines = (",".join(map(str, [who, "LAB", day(when), *rest])) for who, when, *rest in visits)
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.csv").write_text("\n".join([header, *lines, ""]))
    return f'[sources.{name}]\nkind = "events"\npath = "{name}.csv"\n{more}\n'


def settings(*parts, calendar=CALENDAR):
    return "\n".join(['timezone = "Pacific/Auckland"', *parts, calendar])


def scored(ctx, as_of):
    """Each student's features, risk and reasons, by their id."""
    students = student_features(ctx, snapshots.running(ctx.db, as_of))
    rows = students.join(risk.score(ctx, students), ["course_id", "as_of", "student_id"])
    return {row["student_id"]: row for row in rows.to_dicts()}
