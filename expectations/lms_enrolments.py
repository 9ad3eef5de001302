"""A change of enrolment says who, where, when and which way."""

from stillhere.expectations.rules import present

EXPECTATIONS = [
    present("lms_course_id", "the course"),
    present("lms_user_id", "the user"),
    present("changed_at", "the time"),
    present("enrolled", "the status"),
]
