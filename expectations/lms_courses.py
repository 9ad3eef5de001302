"""A course may lack dates, because the settings can give them."""

from stillhere.expectations.rules import present

EXPECTATIONS = [
    present("lms_course_id", "the course"),
]
