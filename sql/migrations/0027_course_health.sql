CREATE TABLE published.course_health (
    as_of DATE, course_id VARCHAR, compared_with VARCHAR[], flagged BOOLEAN, flags VARCHAR[], students INTEGER,
    withdrawn INTEGER, reported_to DATE, reported_day INTEGER, withdrawn_rate DOUBLE, usual_withdrawn_rate DOUBLE,
    withdrawals_p DOUBLE, active_week INTEGER, active_rate DOUBLE, usual_active_rate DOUBLE, activity_p DOUBLE,
    missed_rate DOUBLE, usual_missed_rate DOUBLE, missed_work_p DOUBLE, fail_rate DOUBLE, fail_rate_low DOUBLE,
    fail_rate_high DOUBLE, dfw_rate DOUBLE, dfw_rate_low DOUBLE, dfw_rate_high DOUBLE, last_fail_rate DOUBLE,
    last_dfw_rate DOUBLE, forecast_from VARCHAR
);
CREATE TABLE published.course_offerings (
    as_of DATE, course_id VARCHAR, terms_ago INTEGER, offering VARCHAR, start_date DATE, students INTEGER,
    withdrawn_rate DOUBLE, withdrawn_by_week DOUBLE[], active_rate DOUBLE, fail_rate DOUBLE, dfw_rate DOUBLE
);
CREATE TABLE published.assessment_health (
    as_of DATE, course_id VARCHAR, assessment_id VARCHAR, kind VARCHAR, due_on DATE, students INTEGER,
    missed INTEGER, never_active_again INTEGER, lost_here INTEGER, offerings INTEGER, usual_missed_rate DOUBLE,
    usual_never_active_rate DOUBLE, usual_lost_rate DOUBLE, missed_p DOUBLE, flagged BOOLEAN
);
