-- One row per account and course in which its work counts.
CREATE OR REPLACE TEMP TABLE members AS
SELECT
    course_id, student_id, source, lms_course_id, lms_user_id, priority, first_known, start_date, end_date
FROM (SELECT course_id, student_id, min(known_from) AS first_known FROM enrolments GROUP BY ALL)
JOIN courses USING (course_id)
JOIN course_links USING (course_id)
JOIN accounts USING (source, student_id);

-- One row per course, day and source that loses the day to a source with a better priority.
CREATE OR REPLACE TEMP TABLE outranked AS
WITH contested AS (
    FROM course_links QUALIFY count(DISTINCT source) OVER (PARTITION BY course_id) > 1
)
SELECT course_id, date, source
FROM (
    SELECT DISTINCT course_id, date, source, priority
    FROM lms_days
    JOIN contested USING (source, lms_course_id)
)
QUALIFY priority > min(priority) OVER (PARTITION BY course_id, date);
