-- One row per version of the title of a course or of a piece of work. The first holds from the start.
-- Key: course_id, assessment_id, known_from.
CREATE TABLE titles (
    course_id VARCHAR NOT NULL, -- The course.
    assessment_id VARCHAR, -- The piece of work. NULL for the course's own title.
    known_from DATE NOT NULL, -- The first day on which this version was known.
    known_until DATE NOT NULL, -- The day the next version took over, or 9999-12-31.
    title VARCHAR NOT NULL -- As it was typed, on one line.
);
