"""A piece of work may lack a deadline and a weight."""

from stillhere.expectations.rules import between, one_of, plausible_time, present

EXPECTATIONS = [
    present("lms_course_id", "the course"),
    present("assessment_id", "the assessment"),
    present("kind", "the kind of work"),
    one_of("kind", ["assignment", "quiz", "exam"], "the kind of work"),
    plausible_time("due_at", "the deadline"),
    between("weight", 0, 100, "the weight"),
]
