-- One row per version of an account in an activity source.
-- Key: source, lms_user_id, read_after.
CREATE TABLE history.lms_users (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    lms_user_id VARCHAR NOT NULL, -- The source's id for it.
    student_id VARCHAR, -- The id that it bore. Deleting an account blanks it in Moodle, not here.
    created_at BIGINT, -- Unix seconds.
    read_after BIGINT NOT NULL -- The read that first brought this version, as in history.reads.
);
