-- One row per course in which an enrolled student has clicked since day 0.
-- Key: course_id.
CREATE TABLE first_activity (
    course_id VARCHAR NOT NULL, -- The course.
    active_from DATE NOT NULL, -- The day on which that was first known.
    with_activity INTEGER NOT NULL -- How many have, of those who are now enrolled or withdrawn.
);
