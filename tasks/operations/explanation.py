"""What was published about one student on one date, and why, for a reader with no statistics."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import polars as pl

from stillhere.tasks.delivery.report.pages import counted, full_day, percent, series
from stillhere.tasks.delivery.report.students.load import UNSCORED
from stillhere.tasks.outreach import decisions
from stillhere.tasks.outreach.weekly_list import week_of
from stillhere.tasks.warehouse import Warehouse

Row = dict[str, Any]
_CHANCES = {
    "p_fail": "Chance of not passing",
    "p_withdraw_28d": "Chance of withdrawing within four weeks",
    "p_miss_next": "Chance of never handing in the next piece of work",
    "p_alive": "Chance that they had not stopped for good",
    "p_return": "Chance of returning next term, or of graduating",
}
# These two say nothing while the pass rate is only assumed.
_OF_THE_LEVEL = ("p_fail", "p_miss_next")
_FACTS = {
    "risk_rank": "Place in the class",
    "frequency": "Days active",
    "last_active_date": "Last active",
    "work_missed": "Pieces of work missed",
    "status": "Status",
}
_PARTS = {
    "regression": "a weighted sum of the topics",
    "forest": "a vote of many decision trees",
    "active_days": "the count of active days",
    "clicks": "the count of clicks",
    "missed_work": "the work missed",
    "average_mark": "the average mark so far",
}
_STATES = {
    "ready": "It is waiting to be sent",
    "preview": "It was only a preview, and was never sent",
    "held": "It was held back, since unusually many in the class would have had one",
    "held out": "It was kept back at random, for a trial",
    "sent": "It was sent",
    "uncertain": "It may or may not have been delivered",
    "handed over": "It was passed to another system to send",
}
_LEAST_SHARE = 0.03


@dataclass(frozen=True)
class Student:
    db: Warehouse
    # All that they have had.
    ids: list[str]

    def rows(self, table: str, as_of: date) -> pl.DataFrame:
        return self.db.query("explain/own", table=table, as_of=as_of, ids=self.ids)

    def last_date(self, until: date) -> date | None:
        return self.db.query("explain/last_date", until=until, ids=self.ids).item()


def explain(student: Student, as_of: date) -> Iterator[str]:
    """Lines of text."""
    db = student.db
    runs = {run["run_id"]: run for run in db.connection.table("published.runs").pl().to_dicts()}
    nights = db.of_date("published.issued_dates", as_of).sort("run_id")
    replaced = student.rows("published.replaced_rows", as_of)
    # Under a new id, one row goes and another comes in the same run.
    replaced = replaced.sort("replaced_by", "earlier", nulls_last=True).unique(
        ["table_name", "course_id", "replaced_by"], keep="first", maintain_order=True
    )
    yield f"Student {' / '.join(student.ids)}, as of the end of {full_day(as_of)}"
    if len(nights):
        yield f"This is what was issued, by {_run(runs, nights['run_id'][0])}."
    else:
        yield "No night issued this date. These scores were worked out later, by a backfill."

    restated: list[str] = []
    for table, lines in (("student_scores", _course), ("return_scores", _returning)):
        now = {
            row.get("course_id"): row
            for row in student.rows(f"published.{table}", as_of).to_dicts()
        }
        changes = replaced.filter(table_name=table).to_dicts()
        for course in sorted({*now, *(change["course_id"] for change in changes)}, key=str):
            own = [change for change in changes if change["course_id"] == course]
            versions = [
                *(it["earlier"] and json.loads(it["earlier"]) for it in own),
                now.get(course),
            ]
            name = course or "Next term"
            yield from ("", name)
            if course and len(nights) and course not in nights["courses"][0]:
                yield "  That run did not score this course. These scores came later."
            told = lines(db, versions[0]) if versions[0] else ["Nothing was issued for this."]
            yield from (f"  {line}" for line in told)
            for change, before, after in zip(own, versions, versions[1:], strict=False):
                restated.append(f"  {name}, by {_run(runs, change['replaced_by'])}:")
                restated += [f"    {line}" for line in _differences(before, after)]
            last = (versions[-1] or {}).get("run_id", "")
            if own and last > own[-1]["replaced_by"]:
                restated.append(f"    The figures that stand now are from {_run(runs, last)}.")

    yield from ("", "The advisers' list", *(f"  {line}" for line in _listing(student, as_of)))
    yield from ("", "Messages", f"  {_message(student, as_of, was_issued=bool(len(nights)))}")
    yield from ("", "Later changes", *(restated or ["  None."]), "")
    yield (
        "A chance of 30% means that, of 100 students with a record like this one, about 30 would. "
        "It is an estimate from signs, which are not causes, and it cannot see study offline."
    )


def _course(db: Warehouse, row: Row) -> Iterator[str]:
    if row["status"] != "scored":
        yield f"Not scored: {UNSCORED.get(row['status'], row['status'])}."
        return
    for column, label in _CHANCES.items():
        if (chance := _chance(row, column)) is not None:
            yield f"{label}: {chance}"
    yield f"Place in the class: {row['risk_rank']}, where 1 is the student most likely to need help"
    last = f", last on {_day(row['last_active_date'])}" if row["last_active_date"] else ""
    yield (
        f"Activity: {row['frequency']} of {counted(row['duration'], 'teaching day')}, with "
        f"{counted(row['clicks'] or 0, 'click')}{last}"
    )
    if row["work_due"] is not None:
        due = counted(row["work_due"], "piece")
        yield f"Work: {due} due, and {row['work_missed']} not handed in"
    if row["next_due_on"]:
        yield f"Next deadline: {_day(row['next_due_on'])}"
    yield from (f"Shown to staff: {reason}" for reason in row["reasons"] or ())
    yield from _topics(row)
    yield _model(db, row)


def _chance(row: Row, column: str) -> str | None:
    is_hidden = row.get("ranks_only") and column in _OF_THE_LEVEL
    return None if is_hidden or row.get(column) is None else percent(row[column])


def _topics(row: Row) -> Iterator[str]:
    effects = dict(zip(row.get("topics") or (), row.get("topic_effects") or (), strict=True))
    if not (whole := sum(map(abs, effects.values()))):
        return
    yield "What set them apart from a typical student, and each topic's share of that:"
    shares = {topic: effect / whole for topic, effect in effects.items()}
    for topic, share in shares.items():
        if abs(share) >= _LEAST_SHARE:
            way = "raised" if share > 0 else "lowered"
            yield f"  {abs(share):4.0%}  {topic}: {way} the concern"
    if rest := sum(abs(share) for share in shares.values() if abs(share) < _LEAST_SHARE):
        yield f"  {rest:4.0%}  All others"


def _model(db: Warehouse, row: Row) -> str:
    if row["method"] == "starter":
        return "Model: the starter, which was learned from another university's public data."
    if not row["model_version"]:
        return "Model: their own pattern of activity."
    parts = series(_PARTS.get(part, part) for part in (row["method"] or "regression").split("+"))
    cards = db.connection.table("published.model_cards").pl()
    source = "".join(
        f", learned from {counted(card['students'], 'enrolment')} in "
        f"{counted(len(card['training_courses']), 'finished course')} here"
        for card in cards.filter(model_version=row["model_version"]).head(1).to_dicts()
    )
    return f"Model: {parts}{source} (version {row['model_version']})."


def _returning(db: Warehouse, row: Row) -> Iterator[str]:
    yield f"{_CHANCES['p_return']}: {percent(row['p_return'])}"
    yield from (f"Shown to staff: {reason}" for reason in row["reasons"])


def _differences(before: Row | None, after: Row | None) -> list[str]:
    if not (before and after):
        return ["A row was added." if after else "The row was removed."]
    pairs = {label: (_chance(before, key), _chance(after, key)) for key, label in _CHANCES.items()}
    for key, label in _FACTS.items():
        old, new = (None if row.get(key) is None else str(row[key]) for row in (before, after))
        pairs[label] = old, new
    lines = [
        f"{label}: from {old or 'none'} to {new or 'none'}"
        for label, (old, new) in pairs.items()
        if old != new
    ]
    return lines or ["Only details changed, and none of the figures above as they are rounded."]


def _listing(student: Student, as_of: date) -> Iterator[str]:
    weeks = student.db.connection.table("published.outreach_weeks").pl()
    weeks = weeks.filter(pl.col("as_of") <= as_of, week_of=week_of(as_of))
    if weeks.is_empty():
        yield "No list had been made for that week."
        return
    day, is_replayed = weeks.sort("replayed").select("as_of", "replayed").row(0)
    which = f"the list for the week of {_day(week_of(day))}"
    if is_replayed:
        yield "That week's list was made after the event, so no adviser had it."
    for row in student.rows("published.outreach_list", day).to_dicts():
        yield f"They were number {row['position']} on {which}, for {row['course_id']}:"
        yield from (f"  {sentence}" for sentence in row["why_now"] or row["reasons"] or ())
        break
    else:
        why = _why(student, day, decisions.LIST, "they had no score that was high enough")
        yield f"They were not on {which}{why}."
    for row in student.rows("published.enrolment_checks", day).to_dicts():
        yield f"The registrar was asked to check {row['course_id']}: {row['note']}."


def _message(student: Student, as_of: date, *, was_issued: bool) -> str:
    for row in student.rows("published.messages", as_of).to_dicts():
        state = _STATES.get(row["state"], f"It was not sent ({row['state']})")
        morning = _day(as_of + timedelta(1))
        return f"One was chosen for {morning}, about {row['course_id']}: {row['kind']}. {state}."
    if not was_issued:
        return "None: only a night chooses messages."
    why = _why(student, as_of, decisions.MESSAGE, "there was nothing new to tell them")
    return f"None was chosen{why}."


def _why(student: Student, as_of: date, subject: str, usual: str) -> str:
    """The end of a sentence, which is empty if that date's decisions were not kept."""
    made = student.db.of_date("decisions", as_of).filter(subject=subject)
    own = made.filter(pl.col("student_id").is_in(student.ids))["why"]
    return f", because {decisions.WHY[own[0]] if len(own) else usual}" if len(made) else ""


def _run(runs: dict[str, Row], run_id: str) -> str:
    if not (run := runs.get(run_id)):
        return f"run {run_id}"
    release = run["code_version"].partition("+")[0]
    return f"the {run['command']} of {run['started_at']:%-d %B %Y} ({run_id}, stillhere {release})"


def _day(day: date | str) -> str:
    return f"{date.fromisoformat(str(day)):%-d %B}"
