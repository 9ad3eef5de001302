-- One row per version of a deadline. The version in force as of D has known_from <= D < known_until.
-- Key: course_id, assessment_id, student_id, known_from.
CREATE TABLE assessments (
    course_id VARCHAR NOT NULL, -- The course.
    assessment_id VARCHAR NOT NULL, -- The piece of work.
    student_id VARCHAR, -- NULL for the class's deadline; else a personal one, which wins.
    known_from DATE NOT NULL, -- The first day on which this version was known.
    known_until DATE NOT NULL, -- The day the next version took over, or 9999-12-31.
    kind VARCHAR NOT NULL, -- assignment, quiz or exam.
    due_on DATE, -- The deadline. NULL where there is none.
    closes_on DATE, -- In the class's row, the day from which late work may be refused, or 9999-12-31. NULL if the source does not say.
    required BOOLEAN DEFAULT true, -- False if the work is excused, hidden, deleted or not set for them, or fell due after its source's newest download. NULL if the source cannot tell.
    is_unseen BOOLEAN DEFAULT false, -- It is not required only because no download has seen its deadline pass. NULL if the source could not tell anyway.
    weight DOUBLE -- Its percentage of the course's mark, where the source says.
);
