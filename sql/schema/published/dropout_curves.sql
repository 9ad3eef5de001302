-- One row per fit, course and calendar day of the course.
-- A running course is fitted on day 0 and at the end of each week. A finished one is fitted on its
-- last day, and again if the registrar later corrects its withdrawals. Take each course's newest as_of.
-- Key: as_of, course_id, day.
CREATE TABLE published.dropout_curves (
    as_of DATE NOT NULL, -- The fit uses what was known at the end of this day.
    course_id VARCHAR NOT NULL, -- The course.
    day INTEGER NOT NULL, -- Calendar days since day 0.
    is_forecast BOOLEAN NOT NULL, -- Whether the day is after as_of, so that its hazard is borrowed from finished courses.
    at_risk INTEGER, -- Students enrolled as the day began. NULL for a day still to come.
    withdrawals INTEGER, -- Students who withdrew that day.
    kaplan_meier DOUBLE, -- The observed share still enrolled at the end of the day, of those enrolled after day 0.
    survival DOUBLE, -- The same share by the EWW curve, which in a running course is scaled to meet kaplan_meier on as_of. NULL where there is no curve; withdrawal_summary says why.
    survival_low DOUBLE, -- The lower end of its 90% credible band.
    survival_high DOUBLE, -- The upper end of that band.
    hazard DOUBLE, -- The probability that a student enrolled as the day begins withdraws on it.
    hazard_low DOUBLE, -- The lower end of its 90% credible band.
    hazard_high DOUBLE -- The upper end of that band.
);
