-- One row per course in an activity source, as last read.
-- Key: source, lms_course_id.
CREATE TABLE history.lms_courses (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    lms_course_id VARCHAR NOT NULL, -- The source's id for it.
    code VARCHAR, -- The text that is matched with the registrar's code.
    starts_at BIGINT, -- Unix seconds within day 0.
    ends_at BIGINT -- Unix seconds within the last day.
);
