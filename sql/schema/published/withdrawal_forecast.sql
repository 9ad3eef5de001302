-- One row per weekly fit, running course and week still to come.
-- The figures are NULL where no forecast can be made; withdrawal_summary says why.
-- Key: as_of, course_id, week.
CREATE TABLE published.withdrawal_forecast (
    as_of DATE NOT NULL, -- The forecast uses what was known at the end of this day.
    course_id VARCHAR NOT NULL, -- The course.
    week INTEGER NOT NULL, -- The calendar week of the course; week 1 begins on day 0.
    week_start DATE NOT NULL, -- Its first day.
    expected DOUBLE, -- Withdrawals expected that week among the students enrolled on as_of.
    expected_low INTEGER, -- The lower end of the 90% interval for the number who will withdraw.
    expected_high INTEGER, -- The upper end of that interval.
    cumulative DOUBLE, -- Withdrawals expected from as_of to the end of that week.
    cumulative_low INTEGER, -- The lower end of its 90% interval.
    cumulative_high INTEGER, -- The upper end of that interval.
    hazard DOUBLE, -- The probability that a student enrolled as the week begins withdraws in it.
    is_peak BOOLEAN -- Whether it is one of the three coming weeks with the highest hazard.
);
