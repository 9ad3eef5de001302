"""A registrar's row may lack every date but its extract's."""

from stillhere.expectations.rules import RECORDS_BEGIN, between, one_of, plausible_time, present

EXPECTATIONS = [
    present("extract_date", "the date of the extract"),
    present("course_id", "the course"),
    present("student_id", "the student id"),
    present("state", "the status"),
    one_of("state", ["enrolled", "withdrawn", "dropped", "refunded", "waitlisted"], "the status"),
    plausible_time("enrolled_on", "the date of enrolment", RECORDS_BEGIN),
    plausible_time("withdrawn_on", "the date of withdrawal", RECORDS_BEGIN),
    plausible_time("result_on", "the date of the result", RECORDS_BEGIN),
    between("previous_attempts", 0, 100, "the number of earlier attempts"),
    between("prior_gpa", -10, 1_000, "the prior grade point average"),
    between("credits", 0, 10_000, "the number of credits"),
]
