-- One row per account and course in which its work counts.
-- Students are tied to their accounts first: by source alone, every account meets every course.
CREATE OR REPLACE TEMP TABLE students_accounts AS
SELECT course_id, student_id, source, lms_user_id, first_known
FROM (SELECT course_id, student_id, min(known_from) AS first_known FROM enrolments GROUP BY ALL)
JOIN accounts USING (student_id);

CREATE OR REPLACE TEMP TABLE members AS
SELECT course_id, student_id, source, lms_course_id, lms_user_id, priority, first_known, start_date, end_date
FROM students_accounts
JOIN courses USING (course_id)
JOIN course_links USING (course_id, source);

-- One row per course, day and source that loses the day: to a better kind of source, or else to
-- one of its own kind that has more of the day's events.
CREATE OR REPLACE TEMP TABLE outranked AS
WITH contested AS (
    FROM course_links QUALIFY count(DISTINCT source) OVER (PARTITION BY course_id) > 1
)
SELECT course_id, date, source
FROM lms_days
JOIN contested USING (source, lms_course_id)
GROUP BY course_id, date, source, priority
QUALIFY row_number() OVER (PARTITION BY course_id, date ORDER BY priority, sum(events) DESC, source) > 1;
