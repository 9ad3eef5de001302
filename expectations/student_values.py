"""A value belongs to a student from a date on."""

from stillhere.expectations.rules import plausible_time, present

EXPECTATIONS = [
    present("student_id", "the student id"),
    present("name", "the name of the value"),
    present("value", "the value"),
    present("date", "the date"),
    plausible_time("date", "the date"),
]
