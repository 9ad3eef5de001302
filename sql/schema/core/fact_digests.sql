-- One row per course and day on which something became known about it.
-- Summed up to a date, the digests tell whether that date's inputs have changed.
-- Key: course_id, known_on.
CREATE TABLE fact_digests (
    course_id VARCHAR NOT NULL, -- The course.
    known_on DATE NOT NULL, -- The day.
    digest HUGEINT NOT NULL -- The sum of the hashes of that day's facts.
);
