"""An account may lack a student id, as staff accounts do."""

from stillhere.expectations.rules import present

EXPECTATIONS = [
    present("lms_user_id", "the user"),
]
