-- One row per version of a mark. The version in force as of D has known_from <= D < known_until.
-- Key: course_id, assessment_id, student_id, known_from.
CREATE TABLE marks (
    course_id VARCHAR NOT NULL, -- The course.
    assessment_id VARCHAR NOT NULL, -- The piece of work.
    student_id VARCHAR NOT NULL, -- The student.
    known_from DATE NOT NULL, -- The first day on which this version was known.
    known_until DATE NOT NULL, -- The day the next version took over, or 9999-12-31.
    score DOUBLE, -- The share of full marks. NULL where a mark is hidden or was taken back.
    release_known BOOLEAN NOT NULL DEFAULT true -- False if the source cannot tell whether the student can see the mark.
);
