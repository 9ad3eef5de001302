-- One row per course that is not closed: its students from the registrar's latest extract down to those who click.
-- It describes the data as loaded, not as of a date. Without a registrar, a row is an enrolment.
WITH extracts AS (
    SELECT course_id, sum(rows) AS rows
    FROM (
        FROM history.extracts QUALIFY extract_date = max(extract_date) OVER (PARTITION BY source, course_id)
    )
    GROUP BY course_id
),
students AS (
    SELECT
        course_id,
        count(*) FILTER (state NOT IN ('vanished', 'staff')) AS students,
        count(*) FILTER (state IN ('enrolled', 'withdrawn')) AS after_cleaning,
        count(*) FILTER (state IN ('enrolled', 'withdrawn') AND has_account) AS found_in_moodle,
        count(*) FILTER (state = 'withdrawn' AND withdrawn_on IS NULL) AS undated_withdrawals
    FROM enrolments
    WHERE known_until = DATE '9999-12-31'
    GROUP BY course_id
)
SELECT
    course_id, start_date, end_date, on_lms,
    logs_complete OR course_id IN (SELECT course_id FROM holds WHERE check_name = 'late_start') AS logs_complete,
    coalesce(rows, students, 0)::BIGINT AS rows,
    coalesce(COLUMNS(['students', 'after_cleaning', 'found_in_moodle']), 0),
    coalesce(with_activity, 0)::BIGINT AS with_activity,
    coalesce(undated_withdrawals, 0) AS undated_withdrawals
FROM courses
LEFT JOIN extracts USING (course_id)
LEFT JOIN students USING (course_id)
LEFT JOIN first_activity USING (course_id)
WHERE closed_on IS NULL AND NOT is_whole_term(module)
ORDER BY course_id
