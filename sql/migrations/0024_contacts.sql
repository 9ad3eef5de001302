CREATE TABLE contact_history AS
SELECT
    'contacts' AS source, NULL::VARCHAR AS entry, student_id, as_of AS contacted_on,
    left(sha256(replace(outcome, ' ', '')), 12) AS code, outcome, NULL::VARCHAR AS contacted_by,
    NULL::DATE AS follow_up_on, (outcome = 'do not contact')::BIGINT AS turn, '' AS content,
    false AS is_retracted
FROM published.outreach_contacts;

CREATE OR REPLACE TABLE published.outreach_contacts AS
SELECT
    contacted_on AS as_of, student_id, outcome, contacted_by, follow_up_on, source,
    (row_number() OVER (PARTITION BY student_id, contacted_on ORDER BY turn, outcome))::INTEGER AS turn
FROM contact_history;

CREATE TABLE published.outreach_unread (as_of DATE, caseload VARCHAR, message VARCHAR);
CREATE TABLE published.outreach_reasons (as_of DATE, student_id VARCHAR, course_id VARCHAR, why_now VARCHAR[]);
CREATE TABLE published.outreach_progress (
    as_of DATE, listed_on DATE, week_of DATE, caseload VARCHAR, listed INTEGER, tried INTEGER, reached INTEGER,
    days_to_try DOUBLE, days_to_reach DOUBLE, active_since INTEGER
);
CREATE OR REPLACE TABLE undated_requests AS SELECT 'contacts' AS source, * FROM undated_requests;
