-- One row per account in an activity source that belongs to a known student.
-- Key: source, lms_user_id.
CREATE TABLE accounts (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    lms_user_id VARCHAR NOT NULL, -- The source's id for the account.
    student_id VARCHAR NOT NULL, -- The student.
    created_on DATE -- When the account was made, where the source says.
);
