CREATE TABLE published.messages (
    as_of DATE, student_id VARCHAR, kind VARCHAR, state VARCHAR, course_id VARCHAR, wording VARCHAR, replayed BOOLEAN,
    channel VARCHAR, trial_name VARCHAR, holdout_share DOUBLE, risk_score DOUBLE, p_miss_next DOUBLE
);
CREATE TABLE published.message_items (
    as_of DATE, student_id VARCHAR, place INTEGER, kind VARCHAR, course_id VARCHAR, assessment_id VARCHAR, due_on DATE,
    next_term VARCHAR, last_active_date DATE
);
CREATE TABLE published.message_choices (as_of DATE, student_id VARCHAR, made_at TIMESTAMP, is_on BOOLEAN);
CREATE TABLE published.message_effects (
    as_of DATE, trial_name VARCHAR, kind VARCHAR, comparison VARCHAR, outcome VARCHAR, treated INTEGER, control INTEGER,
    students INTEGER, treated_mean DOUBLE, control_mean DOUBLE, effect DOUBLE, low DOUBLE, high DOUBLE, verdict VARCHAR
);

ALTER TABLE history.assessments ADD COLUMN closes_at BIGINT;
ALTER TABLE assessments ADD COLUMN closes_on DATE;
