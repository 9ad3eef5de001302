-- One row per account. A later blank student_id never replaces an earlier value.
-- A source that adds none has its lms_user_id taken as the student_id.
-- Key: source, lms_user_id.
CREATE TABLE staged.lms_users (
    source VARCHAR, -- The source's name in the settings.
    file VARCHAR, -- The file, or the table of a database.
    row BIGINT, -- Its row in the file, or its id in the database.
    problem VARCHAR, -- Why the row cannot be used. NULL for a good row.
    lms_user_id VARCHAR, -- The source's id for the account.
    student_id VARCHAR, -- With a registrar, the field that matching.user_field names; else the id.
    created_at BIGINT -- Unix seconds.
);
