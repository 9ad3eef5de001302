"""An award belongs to a student. It has a date, a term or both."""

from stillhere.expectations.rules import RECORDS_BEGIN, plausible_time, present

EXPECTATIONS = [
    present("student_id", "the student id"),
    plausible_time("date", "the date", RECORDS_BEGIN),
]
