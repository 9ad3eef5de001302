"""An attribute belongs to a student in a course."""

from stillhere.expectations.rules import present

EXPECTATIONS = [
    present("course_id", "the course"),
    present("student_id", "the student id"),
    present("attribute", "the attribute"),
]
