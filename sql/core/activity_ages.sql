-- One row per source of activity for some of these courses, with its last day of use by $as_of.
SELECT source, newest, list(DISTINCT course_id ORDER BY course_id) AS courses
FROM course_links
JOIN (SELECT source, max(date) AS newest FROM source_days WHERE date <= $as_of AND users > 0 GROUP BY source)
    USING (source)
WHERE course_id IN (SELECT unnest($course_ids::VARCHAR[]))
GROUP BY ALL
ORDER BY source
