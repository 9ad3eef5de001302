-- One row per version of a mark for a piece of work, never the course's total. All are kept.
CREATE TABLE staged.marks (
    source VARCHAR, file VARCHAR, row BIGINT, problem VARCHAR,
    lms_course_id VARCHAR,
    assessment_id VARCHAR,
    lms_user_id VARCHAR,
    score DOUBLE, -- The share of full marks. NULL where a mark was taken back.
    known_at BIGINT -- Unix seconds.
);
