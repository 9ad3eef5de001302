-- One row per term with students, as known on $as_of. Courses that name no term go by their month.
-- Takes: $as_of.
SELECT
    coalesce(term, strftime(start_date, 'from %Y-%m')) AS term,
    min(start_date) AS start_date,
    count(DISTINCT course_id) AS courses,
    count(*) FILTER (state = 'enrolled' AND passed) AS passed,
    count(*) FILTER (state = 'enrolled' AND NOT passed) AS failed,
    count(*) FILTER (state = 'withdrawn') AS withdrew,
    count(*) FILTER (state NOT IN ('enrolled', 'withdrawn')) AS dropped,
    count(*) FILTER (state = 'enrolled' AND passed IS NULL) AS unknown
FROM enrolments
JOIN courses USING (course_id)
WHERE known_from <= $as_of AND $as_of < known_until AND state NOT IN ('vanished', 'staff')
GROUP BY 1
ORDER BY 2 DESC, 1
