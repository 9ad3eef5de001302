-- One row per night after a list was issued, and student on it who is still scored.
-- Key: as_of, student_id.
CREATE TABLE published.outreach_reasons (
    as_of DATE NOT NULL, -- The date of the run.
    student_id VARCHAR NOT NULL, -- The student.
    course_id VARCHAR NOT NULL, -- The course that they are listed for.
    why_now VARCHAR[] NOT NULL -- As in outreach_list, but as of this night. Empty if no reason to call is left.
);
