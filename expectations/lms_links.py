"""A link joins two courses."""

from stillhere.expectations.rules import present

EXPECTATIONS = [
    present("lms_course_id", "the course"),
    present("child_course_id", "the linked course"),
]
