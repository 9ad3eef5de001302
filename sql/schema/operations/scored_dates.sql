-- One row per course and date that a run or a backfill has dealt with.
-- Key: course_id, as_of.
CREATE TABLE scored_dates (
    course_id VARCHAR NOT NULL, -- The course.
    as_of DATE NOT NULL, -- The date.
    held BOOLEAN NOT NULL, -- True if it is waiting for data, and has no scores.
    course_digest VARCHAR NOT NULL, -- Of what was known about the course when it was scored.
    world_digest VARCHAR NOT NULL, -- The same, over all courses.
    method_digest VARCHAR NOT NULL, -- Of the code and the settings.
    run_id VARCHAR NOT NULL -- The run.
);
