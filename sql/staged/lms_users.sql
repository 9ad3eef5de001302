-- One row per account. A later blank student_id never replaces an earlier value.
-- A source that adds none has its lms_user_id taken as the student_id.
CREATE TABLE staged.lms_users (
    source VARCHAR, file VARCHAR, row BIGINT, problem VARCHAR,
    lms_user_id VARCHAR,
    student_id VARCHAR, -- With a registrar, the field that matching.user_field names; else the id.
    created_at BIGINT -- Unix seconds.
);
