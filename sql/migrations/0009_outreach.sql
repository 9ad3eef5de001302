ALTER TABLE published.outreach_contacts ADD COLUMN outcome VARCHAR DEFAULT 'reached';
ALTER TABLE published.outreach_list ADD COLUMN signals VARCHAR[];
ALTER TABLE published.outreach_list ADD COLUMN why_now VARCHAR[];
ALTER TABLE published.outreach_list ADD COLUMN came_back VARCHAR;
ALTER TABLE published.outreach_list ADD COLUMN last_active_anywhere DATE;
ALTER TABLE published.outreach_list ADD COLUMN p_miss_next DOUBLE;
ALTER TABLE published.outreach_list ADD COLUMN next_due_on DATE;
ALTER TABLE published.outreach_weeks ADD COLUMN waiting INTEGER;
ALTER TABLE published.outreach_effects ADD COLUMN rule VARCHAR DEFAULT 'highest risk';
ALTER TABLE trial_entries ADD COLUMN rule VARCHAR DEFAULT 'highest risk';

CREATE TABLE published.enrolment_checks (
    as_of DATE, student_id VARCHAR, course_id VARCHAR, reason VARCHAR, note VARCHAR, enrolled_on DATE,
    silent_days INTEGER, last_active_date DATE, last_active_anywhere DATE, other_courses VARCHAR[],
    p_fail DOUBLE, do_not_contact BOOLEAN, replayed BOOLEAN
);
CREATE TABLE published.student_summary (
    as_of DATE, student_id VARCHAR, courses VARCHAR[], riskiest_course_id VARCHAR, highest_p_fail DOUBLE,
    expected_fails DOUBLE, last_active_date DATE, last_active_course_id VARCHAR
);
CREATE TABLE published.outreach_rules (
    as_of DATE, rule VARCHAR, in_use BOOLEAN, weeks INTEGER, capacity INTEGER, places INTEGER,
    students INTEGER, failing_share DOUBLE, silent_share DOUBLE, in_time INTEGER, in_time_per_100 DOUBLE
);
ALTER TABLE published.outreach_list ADD COLUMN stale_data VARCHAR;
