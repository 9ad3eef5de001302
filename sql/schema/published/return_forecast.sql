-- One row per as-of date, term and group of the students in return_scores. Graduating counts as returning.
-- Where no forecast can be made there is only the row of all students, with NULL figures and a note.
-- Key: as_of, term, group_by, group_name.
CREATE TABLE published.return_forecast (
    as_of DATE NOT NULL, -- The forecast uses what was known at the end of this day.
    term VARCHAR NOT NULL, -- The students' term.
    group_by VARCHAR NOT NULL, -- all, cohort, programme or faculty.
    group_name VARCHAR NOT NULL, -- The cohort's first term, the programme or the faculty; or all.
    next_term VARCHAR, -- The term that they would return for. NULL if none is known.
    is_optional BOOLEAN NOT NULL, -- True if the students' term is optional, and so counts only those who were not in the term before it.
    students INTEGER NOT NULL, -- Students in the group.
    expected DOUBLE, -- How many are expected to return or graduate: the sum of p_return.
    expected_low INTEGER, -- The lower end of the 90% interval for that number.
    expected_high INTEGER, -- The upper end of that interval.
    rate DOUBLE, -- expected as a share of students.
    rate_low DOUBLE, -- The lower end of its 90% interval.
    rate_high DOUBLE, -- The upper end of that interval.
    last_year_rate DOUBLE, -- The share who returned or graduated after the same term a year before. For a cohort, of the one that entered a year before it.
    past_terms VARCHAR[] NOT NULL, -- The same term in up to ten earlier years, oldest first, where the group had ten students or more and their outcome is known.
    past_rates DOUBLE[] NOT NULL, -- The share who returned or graduated after each of those.
    note VARCHAR -- Why there is no forecast, or what to bear in mind about it, in plain sentences.
);
