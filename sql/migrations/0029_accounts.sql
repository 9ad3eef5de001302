ALTER TABLE published.student_scores ADD COLUMN topics VARCHAR[];
ALTER TABLE published.student_scores ADD COLUMN topic_effects DOUBLE[];

CREATE TABLE published.issued_dates AS
SELECT student_scores.as_of, run_id, list_sort(list(DISTINCT course_id)) AS courses
FROM published.student_scores
JOIN published.runs USING (run_id)
WHERE command = 'run'
GROUP BY ALL;

CREATE TABLE published.replaced_rows (
    as_of DATE, table_name VARCHAR, course_id VARCHAR, student_id VARCHAR, row_key VARCHAR, issued_by VARCHAR,
    replaced_by VARCHAR, earlier JSON
);
CREATE TABLE published.run_settings (settings_hash VARCHAR, settings JSON);
CREATE TABLE decisions (as_of DATE, subject VARCHAR, student_id VARCHAR, why VARCHAR);
