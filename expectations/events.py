"""An event may lack a course or a user, because the site and the system log events too."""

from stillhere.expectations.rules import between, plausible_time, present

EXPECTATIONS = [
    present("event_id", "the id"),
    present("occurred_at", "the time"),
    plausible_time("occurred_at", "the time"),
    present("clicks", "the number of clicks"),
    between("clicks", 0, 100_000, "the number of clicks"),
]
