-- Fills published.courses, and gives one row per enrolment that was known by $horizon in one of them.
-- Takes: $horizon.
DELETE FROM published.courses;
INSERT INTO published.courses
SELECT
    course_id, module, term, start_date, if(is_rolling(end_date), NULL, end_date),
    coalesce(list(date ORDER BY date) FILTER (is_break), []),
    coalesce(list(date ORDER BY date) FILTER (is_gap AND date <= $horizon), []),
    if(closed_on <= $horizon, closed_on, NULL),
    title
FROM courses
JOIN course_days USING (course_id)
LEFT JOIN (FROM titles WHERE assessment_id IS NULL AND known_from <= $horizon AND $horizon < known_until) USING (course_id)
WHERE greatest(start_date, opened_on) <= $horizon AND NOT is_whole_term(module)
GROUP BY ALL
ORDER BY course_id;

SELECT course_id, student_id, start_date, state = 'staff' AS is_staff
FROM enrolments
JOIN published.courses USING (course_id)
WHERE known_from <= $horizon AND $horizon < known_until
