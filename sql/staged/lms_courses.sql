-- One row per course in an activity source. A later read replaces an earlier one.
CREATE TABLE staged.lms_courses (
    source VARCHAR, file VARCHAR, row BIGINT, problem VARCHAR,
    lms_course_id VARCHAR,
    code VARCHAR, -- The field that matching.course_field names, or else the short name.
    starts_at BIGINT, -- Unix seconds within day 0.
    ends_at BIGINT -- Unix seconds within the last day.
);
