-- One row per piece of work and change in its deadline or title. The row in force on a date is the last one up to it.
-- Key: as_of, course_id, assessment_id, student_id.
CREATE TABLE published.deadlines (
    as_of DATE NOT NULL, -- The day on which this became known.
    course_id VARCHAR NOT NULL, -- The course.
    assessment_id VARCHAR NOT NULL, -- The piece of work.
    student_id VARCHAR, -- NULL for the whole class. A student's own row wins over the class's.
    kind VARCHAR NOT NULL, -- assignment, quiz or exam.
    due_on DATE, -- The deadline. NULL where there is none.
    required BOOLEAN, -- False if the work is excused, hidden, deleted or not set for them, or fell due after its source's newest download. NULL if the source cannot tell.
    title VARCHAR -- In the class's row, if titles is on under [report] and the work is set for the whole class.
);
