-- One row per change in whether a user is an active student of a course. All changes are kept.
-- In a source with none, whoever clicks is a student until they do something that only staff can.
-- Key: source, lms_course_id, lms_user_id, changed_at.
CREATE TABLE staged.lms_enrolments (
    source VARCHAR, -- The source's name in the settings.
    file VARCHAR, -- The file, or the table of a database.
    row BIGINT, -- Its row in the file, or its id in the database.
    problem VARCHAR, -- Why the row cannot be used. NULL for a good row.
    lms_course_id VARCHAR, -- The source's id for the course.
    lms_user_id VARCHAR, -- The source's id for the account.
    changed_at BIGINT, -- Unix seconds.
    enrolled BOOLEAN, -- False for an unenrolment or a suspension.
    suspended BOOLEAN DEFAULT false -- Whether the cause is that the whole account was suspended.
);
