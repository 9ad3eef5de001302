"""Hand-written offerings of a few modules, in a warehouse of core tables."""

from datetime import timedelta

import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.features.snapshots import running
from stillhere.tasks.scoring import health
from support import blank
from support.outreach import NEVER, START, settings_in

STARTS = {"24S1": START, "23S2": START - timedelta(210), "23S1": START - timedelta(364)}
KINDS = ("home", "content", "forum", "quiz", "assignment")


def empty(folder, toml=""):
    return Context(blank.in_memory(), settings_in(folder, toml))


def day(number, term="24S1"):
    return STARTS[term] + timedelta(number)


class Offering:
    """Students are numbers. Those in `left` withdraw on those days, or None for an unknown one.

    A finished offering's other students get the `grades`, of which F fails, and then a B.
    """

    def __init__(self, ctx, course_id, students, left=(), grades="", days=112, breaks=(), **more):
        self.ctx, self.course_id = ctx, course_id
        module, self.term = course_id.split("-")[:2]
        start, end = self.day(0), self.day(days - 1)
        course = {"module": module, "term": self.term, "start_date": start, "end_date": end}
        self.add("courses", [course | {"on_lms": True, "logs_complete": True}])
        calendar = [
            {"date": self.day(n), "is_break": n in breaks, "is_gap": False}
            | dict.fromkeys(["planned_day", "teaching_day"], n + 1 - sum(b <= n for b in breaks))
            for n in range(days)
        ]
        self.add("course_days", calendar)
        rows = []
        for student in range(students):
            first = {"student_id": student, "known_from": start, "known_until": NEVER}
            first |= {"state": "enrolled", "has_account": True, "enrolled_on": start} | more
            last = {}
            if student < len(left):
                when = None if left[student] is None else self.day(left[student])
                last = {"known_from": when or end, "state": "withdrawn", "withdrawn_on": when}
                last["passed"] = False
            elif self.term != "24S1":
                grade = grades[student - len(left) :][:1] or "B"
                last = {"known_from": end, "passed": grade != "F", "grade": grade}
            rows += [first | {"known_until": last["known_from"]}, first | last] if last else [first]
        self.add("enrolments", rows)

    def day(self, number):
        return day(number, self.term)

    def add(self, table, rows):
        frame = pl.DataFrame(rows, infer_schema_length=None)
        self.ctx.db.insert(table, frame.with_columns(course_id=pl.lit(self.course_id)))
        return self

    def active(self, students, days):
        counts = dict.fromkeys(["clicks", "objects", *(f"{kind}_clicks" for kind in KINDS)], 1)
        visits = [{"student_id": s, "date": self.day(n)} | counts for s in students for n in days]
        return self.add("daily_activity", visits)

    def piece(self, name, due, handed_in=(), kind="assignment", student=None, required=True):
        """`handed_in` is by the deadline or, as a dict, on those days."""
        terms = {"assessment_id": name, "kind": kind, "due_on": self.day(due), "required": required}
        period = {"known_from": self.day(0), "known_until": NEVER}
        self.add("assessments", [terms | period | {"student_id": student}])
        days = handed_in if isinstance(handed_in, dict) else dict.fromkeys(handed_in, due)
        done = {"assessment_id": name, "carried_over": False}
        rows = [done | {"student_id": s, "submitted_on": self.day(n)} for s, n in days.items()]
        return self.add("submissions", rows) if rows else self

    def scores(self, as_of, p_fail, **more):
        """`p_fail` is by student."""
        row = {"as_of": as_of, "status": "scored", "duration": 1, "run_id": "run"} | more
        rows = [row | {"student_id": s, "p_fail": p, "risk_score": p} for s, p in p_fail.items()]
        return self.add("published.student_scores", rows)


def measure(ctx, as_of, only=None):
    """Run the step, and give course_health's rows by course."""
    courses = running(ctx.db, as_of)
    fresh = courses.filter(course_id=only) if only else courses
    health.update(ctx, fresh, health.count(ctx, fresh))
    return {row["course_id"]: row for row in table(ctx, "course_health", as_of)}


def table(ctx, name, as_of):
    return ctx.db.connection.table(f"published.{name}").pl().filter(as_of=as_of).to_dicts()
