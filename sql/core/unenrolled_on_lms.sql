-- One row per running course with students whom its platform has unenrolled and the registrar still lists.
-- Takes: $as_of.
SELECT course_id, count(*) AS students
FROM enrolments
JOIN courses USING (course_id)
WHERE unenrolled_on IS NOT NULL AND known_from <= $as_of AND $as_of < known_until
    AND $as_of BETWEEN start_date AND end_date
GROUP BY course_id
ORDER BY course_id
