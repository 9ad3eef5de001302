-- One row per course among $course_ids whose roll is a registrar's, with its newest extract by $as_of.
-- usual_days is the longest of the last four times between the course's extracts. Until it has had
-- three, it is its source's median, which a holiday does not stretch, or NULL until that has had three.
-- A course's first extract speaks for its whole past, so before it the course has no row.
-- Takes: $course_ids, $as_of.
WITH known AS (
    SELECT source, course_id, extract_date FROM history.extracts WHERE extract_date <= $as_of
),
-- A NULL course stands for the source as a whole.
intervals AS (
    SELECT *, extract_date - lag(extract_date) OVER (PARTITION BY source, course_id ORDER BY extract_date) AS days
    FROM (FROM known UNION SELECT source, NULL, extract_date FROM known)
),
usual AS (
    SELECT source, course_id,
        if(course_id IS NULL, quantile_disc(days, 0.5), list_max(arg_max(days, extract_date, 4))) AS days
    FROM intervals
    WHERE days IS NOT NULL
    GROUP BY source, course_id
    HAVING count(*) >= 2
),
newest AS (
    SELECT DISTINCT ON (course_id) * FROM known ORDER BY course_id, extract_date DESC, source
)
SELECT
    newest.source,
    newest.course_id,
    extract_date,
    coalesce(own.days, of_source.days) AS usual_days,
    newest.course_id IN (SELECT course_id FROM history.extracts WHERE extract_date > $as_of) AS is_superseded
FROM newest
SEMI JOIN (FROM course_links WHERE has_registrar) USING (course_id)
LEFT JOIN usual AS own USING (source, course_id)
LEFT JOIN usual AS of_source ON of_source.source = newest.source AND of_source.course_id IS NULL
WHERE newest.course_id IN (SELECT unnest($course_ids::VARCHAR[]))
ORDER BY ALL
