-- One row per version of a deadline. All versions are kept.
-- Key: source, lms_course_id, assessment_id, lms_user_id, known_at.
CREATE TABLE staged.assessments (
    source VARCHAR, -- The source's name in the settings.
    file VARCHAR, -- The file, or the table of a database.
    row BIGINT, -- Its row in the file, or its id in the database.
    problem VARCHAR, -- Why the row cannot be used. NULL for a good row.
    lms_course_id VARCHAR, -- The source's id for the course.
    assessment_id VARCHAR, -- Unique within the source.
    lms_user_id VARCHAR, -- NULL for the class. A student's own row takes the place of the class's, whole.
    kind VARCHAR, -- assignment, quiz or exam.
    due_at BIGINT, -- Unix seconds.
    closes_at BIGINT, -- In the class's row, the Unix time after which no late work is taken, or 0 for never. NULL if the source does not say.
    required BOOLEAN DEFAULT true, -- False if the work is excused, hidden, deleted or not set for them. NULL if the source cannot tell.
    weight DOUBLE, -- Percentage of the course's mark.
    known_at BIGINT -- Unix seconds. NULL if it was known before the course began.
);
