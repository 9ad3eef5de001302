-- One row per first hand-in of a piece of work, and per change in its mark.
-- Key: as_of, course_id, assessment_id, student_id, event.
CREATE TABLE published.student_work (
    as_of DATE NOT NULL, -- The day of the hand-in, or on which the mark became known.
    course_id VARCHAR NOT NULL, -- The course.
    assessment_id VARCHAR NOT NULL, -- The piece of work, as in deadlines.
    student_id VARCHAR NOT NULL, -- The student.
    event VARCHAR NOT NULL, -- handed in; carried over from an earlier attempt; or marked.
    mark DOUBLE, -- The share of full marks. NULL if it was taken back, or the student may not be able to see it.
    is_done BOOLEAN NOT NULL -- Whether the row shows that the work was done. Work on paper has only a mark above zero to show it.
);
