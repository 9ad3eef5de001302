-- One row per version of a course in an activity source.
-- Key: source, lms_course_id, read_after.
CREATE TABLE history.lms_courses (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    lms_course_id VARCHAR NOT NULL, -- The source's id for it.
    code VARCHAR, -- The text that is matched with the registrar's code.
    starts_at BIGINT, -- Unix seconds within day 0.
    ends_at BIGINT, -- Unix seconds within the last day.
    read_after BIGINT NOT NULL, -- The read that first brought this version, as in history.reads.
    last_read BIGINT NOT NULL -- The last read that listed it.
);
