-- One row per fit and course: whom its dropout curve describes, and where the curve came from.
-- Key: as_of, course_id.
CREATE TABLE published.withdrawal_summary (
    as_of DATE NOT NULL, -- The fit uses what was known at the end of this day.
    course_id VARCHAR NOT NULL, -- The course.
    finished BOOLEAN NOT NULL, -- Whether the course had reached its last day.
    reported_to DATE, -- The date of the registrar's newest extract by as_of, or as_of without one. dropout_curves has no withdrawals after it because none had been reported.
    students INTEGER NOT NULL, -- Students who were at risk of withdrawing on some day after day 0.
    withdrawals INTEGER NOT NULL, -- How many of them withdrew.
    never_started INTEGER NOT NULL, -- Students left out because they withdrew by day 0, or on the day they enrolled.
    undated INTEGER NOT NULL, -- Students left out because their withdrawal has no date.
    fitted_to VARCHAR, -- Whose withdrawals shape the days so far: course, module, term or institution.
    borrowed_from VARCHAR, -- Whose finished courses shape the days to come: module or institution.
    level DOUBLE, -- The course's hazard as a multiple of the borrowed one. NULL where there is no forecast.
    km_distance DOUBLE, -- The widest gap between the curve and this course's Kaplan-Meier estimate.
    median_day INTEGER, -- The day by which the curve has lost half of the students. NULL if it never does.
    leavers_median_day INTEGER, -- The day by which half of the withdrawals so far had happened.
    note VARCHAR -- In plain words, what was pooled or borrowed, or why there is no curve or forecast.
);
