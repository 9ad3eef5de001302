-- One row per as-of date and student, from their term's start until the next term that is not optional begins.
-- With too little history there are no rows, and return_forecast says why.
-- Key: as_of, student_id.
CREATE TABLE published.return_scores (
    as_of DATE NOT NULL, -- The score uses what was known at the end of this day.
    student_id VARCHAR NOT NULL, -- The student.
    term VARCHAR NOT NULL, -- Their term. It is an optional one only if they were not in the term before it.
    next_term VARCHAR, -- The term that they would return for. NULL if none is known.
    p_return DOUBLE NOT NULL, -- Probability of enrolling in next_term, or of graduating before it.
    reasons VARCHAR[] NOT NULL, -- Up to three plain statements of what lowers it.
    basis VARCHAR NOT NULL, -- What it rests on: record (earlier terms and this one's load), courses (also the chance of failing each course), results (also this term's results), or graduated.
    enrolled_next BOOLEAN NOT NULL, -- True if they already have an enrolment in next_term. p_return does not use this.
    not_yet_enrolled BOOLEAN NOT NULL -- True if they have none, are not about to finish, and usually would have one by now.
);
