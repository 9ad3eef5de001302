-- One row per version of the title of a course or of a piece of work. Empty unless titles is on under [report].
-- Key: source, lms_course_id, course_id, assessment_id, version.
CREATE TABLE history.titles (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    lms_course_id VARCHAR, -- The source's id for the course. NULL in a registrar's row.
    course_id VARCHAR, -- The course, in a registrar's row.
    assessment_id VARCHAR, -- The piece of work. NULL for the course's own title.
    title VARCHAR NOT NULL, -- As it was typed, on one line.
    read_after BIGINT NOT NULL, -- The source's latest read at the time, as in history.reads.
    version INTEGER NOT NULL, -- Higher is later.
    seen_on DATE -- The date of the run that first read it.
);
