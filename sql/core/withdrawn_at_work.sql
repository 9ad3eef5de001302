-- One row per running course with students who handed in work over a week after they withdrew.
-- Takes: $as_of.
SELECT course_id, count(DISTINCT student_id) AS students
FROM enrolments
JOIN courses USING (course_id)
JOIN submissions USING (course_id, student_id)
WHERE state = 'withdrawn' AND known_from <= $as_of AND $as_of < known_until AND $as_of <= end_date
    AND submitted_on BETWEEN withdrawn_on + 8 AND $as_of
GROUP BY course_id
ORDER BY course_id
