-- One row per version of a mark for a piece of work, never the course's total. All are kept.
-- Key: source, lms_course_id, assessment_id, lms_user_id, known_at.
CREATE TABLE staged.marks (
    source VARCHAR, -- The source's name in the settings.
    file VARCHAR, -- The file, or the table of a database.
    row BIGINT, -- Its row in the file, or its id in the database.
    problem VARCHAR, -- Why the row cannot be used. NULL for a good row.
    lms_course_id VARCHAR, -- The source's id for the course.
    assessment_id VARCHAR, -- The piece of work.
    lms_user_id VARCHAR, -- The source's id for the account.
    score DOUBLE, -- The share of full marks. NULL where a mark is hidden or was taken back.
    release_known BOOLEAN DEFAULT true, -- False if the source cannot tell whether the student can see the mark.
    known_at BIGINT -- Unix seconds at which the student could first see it.
);
