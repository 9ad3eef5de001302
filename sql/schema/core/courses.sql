-- One row per course that can be scored.
-- Key: course_id.
CREATE TABLE courses (
    course_id VARCHAR NOT NULL, -- The offering.
    module VARCHAR NOT NULL, -- What it is an offering of.
    term VARCHAR, -- Its term, where its code names one.
    start_date DATE NOT NULL, -- Day 0.
    end_date DATE NOT NULL, -- Its last day. With rolling starts it is 9999-01-01, which is_rolling() tests for.
    on_lms BOOLEAN NOT NULL, -- Whether an activity source has the course.
    logs_complete BOOLEAN NOT NULL, -- False where its logs were purged before they were first read, or its start is in doubt. It then trains nothing.
    opened_on DATE, -- The day on which it took over from another code. NULL if it did not.
    closed_on DATE -- The day on which it was cancelled or recoded. NULL if it was not.
);
