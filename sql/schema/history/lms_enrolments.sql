-- One row per change in whether a user is an active student of a course.
-- Key: source, lms_course_id, lms_user_id, changed_at, enrolled.
CREATE TABLE history.lms_enrolments (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    lms_course_id VARCHAR NOT NULL, -- The course.
    lms_user_id VARCHAR NOT NULL, -- The account.
    changed_at BIGINT NOT NULL, -- Unix seconds.
    enrolled BOOLEAN NOT NULL, -- False for an unenrolment or a suspension.
    suspended BOOLEAN NOT NULL, -- Whether the cause is that the whole account was suspended.
    read_after BIGINT NOT NULL -- The read that first brought it, as in history.reads.
);
