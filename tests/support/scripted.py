"""A source that hands over whatever rows a test gives it, to test all that lies downstream."""

from contextlib import contextmanager
from datetime import UTC, date, datetime, time, timedelta
from itertools import count
from typing import ClassVar
from unittest.mock import patch

import polars as pl

from stillhere.tasks.settings.source import Source
from stillhere.tasks.sources import KINDS
from support.project import ingested

START, END = date(2024, 2, 19), date(2024, 6, 9)
COURSE = "MATH101-24S1"
FEED = '[sources.lms]\nkind = "feed"\n'
REGISTRAR = '[sources.records]\nkind = "roll"\n'
TERM = f"[terms.24S1]\nstart = {START}\nend = {END}\n"

_script = {}
_ids = count(2**40)


class Feed(Source):
    def read(self, intake):
        for table, rows in _script.get(intake.name, {}).items():
            if len(rows):
                frame = pl.DataFrame(rows, infer_schema_length=None).with_row_index("row", 2)
                intake.add(table, frame.with_columns(file=pl.lit(f"{table}.csv")))


class Export(Feed):
    continuous: ClassVar[bool] = False
    priority: ClassVar[int] = 90


class Roll(Feed):
    registrar: ClassVar[bool] = True


@contextmanager
def night(folder, settings, zone="UTC", **tables_by_source):
    """Ingest the given rows, as {table: [row, …]} under each source's name."""
    kinds = {name.lower(): f"{__name__}:{name}" for name in ("Feed", "Export", "Roll")}
    with (
        patch.dict(KINDS, kinds),
        patch.dict(_script, tables_by_source, clear=True),
        ingested(folder, f'timezone = "{zone}"\n{settings}') as ctx,
    ):
        yield ctx


def day(number):
    return START + timedelta(days=number)


def noon(number):
    return int(datetime.combine(day(number), time(12), UTC).timestamp())


def click(user, number, course="7", **more):
    row = {"lms_course_id": course, "lms_user_id": str(user), "occurred_at": noon(number)}
    return {"event_id": next(_ids)} | row | more


def record(student, extract, course=COURSE, **more):
    row = {"extract_date": day(extract), "course_id": course, "student_id": str(student)}
    return row | {"state": "enrolled"} | more


def site(events, code=COURSE, **more):
    return {"lms_courses": [{"lms_course_id": "7", "code": code}], "events": events} | more
