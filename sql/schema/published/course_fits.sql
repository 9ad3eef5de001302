-- One row per as-of date, course and model.
-- Key: as_of, course_id, model.
CREATE TABLE published.course_fits (
    as_of DATE NOT NULL, -- The fit uses what was known at the end of this day.
    course_id VARCHAR NOT NULL, -- The course.
    model VARCHAR NOT NULL, -- The model, such as pareto_nbd or eww.
    parameters JSON NOT NULL, -- Each parameter's estimate, by name.
    standard_errors JSON, -- Each parameter's standard error, where it has one.
    unidentified VARCHAR[], -- Parameters that the data cannot pin down.
    log_likelihood DOUBLE, -- The log-likelihood at the estimate.
    log_evidence DOUBLE, -- The log of the marginal likelihood, from nested sampling.
    method VARCHAR NOT NULL, -- How it was estimated.
    converged BOOLEAN NOT NULL, -- Whether the search ended at an optimum.
    students INTEGER NOT NULL, -- How many students it was fitted to.
    note VARCHAR -- What else to know, such as a curve borrowed from other courses.
);
