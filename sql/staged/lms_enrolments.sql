-- One row per change in whether a user is an active student of a course. All changes are kept.
-- In a source with none, whoever clicks is a student until they do something that only staff can.
CREATE TABLE staged.lms_enrolments (
    source VARCHAR, file VARCHAR, row BIGINT, problem VARCHAR,
    lms_course_id VARCHAR,
    lms_user_id VARCHAR,
    changed_at BIGINT, -- Unix seconds.
    enrolled BOOLEAN -- False for an unenrolment or a suspension.
);
