-- One row per scored date, course and student: recency, frequency and duration.
-- Key: as_of, course_id, student_id, threshold.
CREATE TABLE rfd_features (
    as_of DATE NOT NULL, -- The date.
    course_id VARCHAR NOT NULL, -- The course.
    student_id VARCHAR NOT NULL, -- The student.
    threshold INTEGER NOT NULL, -- X: a day is active when its clicks exceed this.
    frequency INTEGER NOT NULL, -- x: active teaching days.
    recency INTEGER NOT NULL, -- t_x: teaching days up to and including the last active one.
    duration INTEGER NOT NULL, -- T: teaching days observed.
    clicks BIGINT NOT NULL -- Clicks from day 0.
);
