CREATE TABLE published.student_terms (
    student_id VARCHAR, term VARCHAR, term_start DATE, is_optional BOOLEAN, cohort VARCHAR, term_number INTEGER,
    programme VARCHAR, faculty VARCHAR, courses INTEGER, credits_attempted DOUBLE, credits_earned DOUBLE,
    gpa DOUBLE, next_term VARCHAR, outcome VARCHAR
);
CREATE TABLE published.return_scores (
    as_of DATE, student_id VARCHAR, term VARCHAR, next_term VARCHAR, p_return DOUBLE, reasons VARCHAR[],
    basis VARCHAR, enrolled_next BOOLEAN, not_yet_enrolled BOOLEAN
);
CREATE TABLE published.return_forecast (
    as_of DATE, term VARCHAR, group_by VARCHAR, group_name VARCHAR, next_term VARCHAR, is_optional BOOLEAN,
    students INTEGER, expected DOUBLE, expected_low INTEGER, expected_high INTEGER, rate DOUBLE, rate_low DOUBLE,
    rate_high DOUBLE, last_year_rate DOUBLE, past_terms VARCHAR[], past_rates DOUBLE[], note VARCHAR
);

CREATE TABLE history.awards (source VARCHAR, student_id VARCHAR, date DATE, term VARCHAR, extract_date DATE, read_after BIGINT);
DROP VIEW IF EXISTS history.record_changes;
ALTER TABLE history.records ADD COLUMN credits_earned DOUBLE;
ALTER TABLE enrolments ADD COLUMN credits_earned DOUBLE;
