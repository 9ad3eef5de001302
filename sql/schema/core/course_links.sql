-- One row per course and course in an activity source where its students work.
-- Key: course_id, source, lms_course_id.
CREATE TABLE course_links (
    course_id VARCHAR NOT NULL, -- The course.
    source VARCHAR NOT NULL, -- The source's name in the settings.
    lms_course_id VARCHAR NOT NULL, -- The source's id for its course.
    priority INTEGER NOT NULL, -- Where two sources cover a day, the lower number wins.
    is_shared BOOLEAN NOT NULL, -- True where a meta link leads here from the course's own.
    has_registrar BOOLEAN NOT NULL -- False where the activity source says who is enrolled.
);
