-- One row per as-of date and running course: how it stands beside the same point of its earlier offerings.
-- A usual rate pools those offerings, and is NULL where there is none to compare with.
-- Key: as_of, course_id.
CREATE TABLE published.course_health (
    as_of DATE NOT NULL, -- The row uses what was known at the end of this day.
    course_id VARCHAR NOT NULL, -- The course.
    compared_with VARCHAR[] NOT NULL, -- The terms of the earlier offerings, newest first. course_offerings has each one's figures.
    flagged BOOLEAN NOT NULL, -- Whether it is doing worse than they did, beyond chance and ordinary variation.
    flags VARCHAR[] NOT NULL, -- In what: withdrawals, activity or missed work.
    students INTEGER NOT NULL, -- Students who are enrolled or have withdrawn. Those who dropped it in time do not count.
    withdrawn INTEGER NOT NULL, -- How many of them have withdrawn.
    reported_to DATE NOT NULL, -- The day up to which withdrawals are known, and so compared: that of the registrar's newest extract.
    reported_day INTEGER, -- That day in teaching days. NULL if it is before the start, or with rolling starts.
    withdrawn_rate DOUBLE, -- withdrawn as a share of students.
    usual_withdrawn_rate DOUBLE, -- The share who had withdrawn from the earlier offerings by the same day.
    withdrawals_p DOUBLE, -- The probability that an unchanged course would be this much worse tonight, or more.
    active_week INTEGER, -- The last whole teaching week with no gap in the feed. NULL if nobody was active in it.
    active_rate DOUBLE, -- Of those enrolled throughout that week with an account, the share who were active in it.
    usual_active_rate DOUBLE, -- The same, in that week of the earlier offerings.
    activity_p DOUBLE, -- As withdrawals_p, for activity.
    missed_rate DOUBLE, -- The share of the work in assessment_health that was missed. If some pieces can be compared, only they count.
    usual_missed_rate DOUBLE, -- The same for the matching pieces, as long after their deadlines.
    missed_work_p DOUBLE, -- The least missed_p of its pieces, times the number of pieces in the course, up to 1.
    fail_rate DOUBLE, -- The forecast share of students who end without a pass, those who have withdrawn included.
    fail_rate_low DOUBLE, -- The lower end of its 90% interval.
    fail_rate_high DOUBLE, -- The upper end of that interval.
    dfw_rate DOUBLE, -- The same with those who pass with a D or an E. NULL until an earlier offering of some running course has results.
    dfw_rate_low DOUBLE, -- The lower end of its 90% interval.
    dfw_rate_high DOUBLE, -- The upper end of that interval.
    last_fail_rate DOUBLE, -- The share who did not pass its last offering with results.
    last_dfw_rate DOUBLE, -- That offering's DFW rate.
    forecast_from VARCHAR -- scores (p_fail); pass_rate (p_fail at the level set under [risk]); or results, of past offerings, where nobody is scored. NULL with no forecast.
);
