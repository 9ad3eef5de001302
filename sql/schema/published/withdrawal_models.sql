-- One row per finished course and distribution of withdrawal times, with time in days.
-- Where the course has too few withdrawals, the figures are those of the pool named in fitted_to.
-- Key: as_of, course_id, model.
CREATE TABLE published.withdrawal_models (
    as_of DATE NOT NULL, -- The fit uses what was known at the end of this day.
    course_id VARCHAR NOT NULL, -- The course.
    model VARCHAR NOT NULL, -- The distribution: eww, a model nested in it, or a rival.
    fitted_to VARCHAR NOT NULL, -- Whose withdrawals were fitted: course, module, term or institution.
    parameter_count INTEGER NOT NULL, -- How many parameters it has.
    log_likelihood DOUBLE NOT NULL, -- The greatest log-likelihood found. Higher is better.
    aic DOUBLE NOT NULL, -- Akaike's information criterion. Lower is better.
    bic DOUBLE NOT NULL, -- The Bayesian information criterion. Lower is better.
    km_distance DOUBLE NOT NULL, -- The widest gap between its survival and the Kaplan-Meier estimate.
    median_day DOUBLE, -- When it has lost half of the students. NULL if that is after the course's end.
    leavers_median_day DOUBLE NOT NULL, -- When it has lost half of those whom it loses by the end.
    converged BOOLEAN NOT NULL -- Whether the search ended at a maximum.
);
