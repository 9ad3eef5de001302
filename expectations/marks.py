"""Bonus marks can take a score above full marks, and penalties below zero."""

from stillhere.expectations.rules import between, plausible_time, present

EXPECTATIONS = [
    present("lms_course_id", "the course"),
    present("assessment_id", "the assessment"),
    present("lms_user_id", "the user"),
    present("known_at", "the time of marking"),
    plausible_time("known_at", "the time of marking"),
    between("score", -1, 2, "the share of full marks"),
]
