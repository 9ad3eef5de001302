-- One row per version of a deadline.
-- Key: source, lms_course_id, assessment_id, lms_user_id, known_at, kind, due_at, closes_at, required, weight.
CREATE TABLE history.assessments (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    lms_course_id VARCHAR NOT NULL, -- The course.
    assessment_id VARCHAR NOT NULL, -- Unique within the source.
    lms_user_id VARCHAR, -- NULL for the class's deadline.
    kind VARCHAR NOT NULL, -- assignment, quiz or exam.
    due_at BIGINT, -- Unix seconds.
    closes_at BIGINT, -- In the class's row, the Unix time after which no late work is taken, or 0 for never. NULL if the source does not say.
    required BOOLEAN, -- False if the work is excused, hidden, deleted or not set for them. NULL if the source cannot tell.
    weight DOUBLE, -- Percentage of the course's mark.
    known_at BIGINT, -- Unix seconds. NULL if it was known before the course began.
    read_after BIGINT NOT NULL -- The read that first brought it, as in history.reads.
);
