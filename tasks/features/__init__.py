"""What was known about each student in a snapshot: a course as of a date."""
