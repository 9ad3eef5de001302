-- One row per course and day on which something became known about it.
-- Summed up to a date, the digests tell whether that date's inputs have changed.
CREATE TABLE knowledge (
    course_id VARCHAR NOT NULL, -- The course.
    known_on DATE NOT NULL, -- The day.
    digest HUGEINT NOT NULL -- The sum of the hashes of that day's facts.
);
