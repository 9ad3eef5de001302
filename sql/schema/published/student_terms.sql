-- One row per student and term in which they were enrolled, as known on the latest date run.
-- A course that was dropped in time does not count. One that was withdrawn from does.
-- Key: student_id, term.
CREATE TABLE published.student_terms (
    student_id VARCHAR NOT NULL, -- The student, under the id that they had in the term. student_ids links any others.
    term VARCHAR NOT NULL, -- The term.
    term_start DATE NOT NULL, -- Its first day.
    is_optional BOOLEAN NOT NULL, -- True for a term that nobody has to return for, such as a summer.
    cohort VARCHAR NOT NULL, -- The entry cohort: the student's first term on record.
    term_number INTEGER NOT NULL, -- 1 in that term, 2 in the student's next, and so on.
    programme VARCHAR, -- The programme of study, where the registrar says.
    faculty VARCHAR, -- The faculty, school or college, where the registrar says.
    courses INTEGER, -- Courses taken. NULL if the registrar gives only the whole term.
    credits_attempted DOUBLE, -- What they are worth, where the registrar says.
    credits_earned DOUBLE, -- Credits of those passed so far. NULL until the first result.
    gpa DOUBLE, -- The mean of the term's grade points so far, weighted by credits.
    next_term VARCHAR, -- The next term that is not optional. NULL if none is known.
    outcome VARCHAR -- returned (enrolled in next_term), graduated (before it), left, or NULL while that is not known.
);
