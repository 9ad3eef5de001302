"""A submission says who handed in what, and when."""

from stillhere.expectations.rules import plausible_time, present

EXPECTATIONS = [
    present("lms_course_id", "the course"),
    present("assessment_id", "the assessment"),
    present("lms_user_id", "the user"),
    present("submitted_at", "the time"),
    plausible_time("submitted_at", "the time"),
]
