-- One row per staged extract and course: the students enrolled in the version before it, and which
-- of them it lacks. A stored extract of the same date is the version before, so an extract
-- that is read again loses nobody. A student who has a result may be dropped without harm.
-- A source among $emptied gave an extract with no row, which lacks everyone.
-- Takes: $emptied.
WITH offered AS (
    SELECT source, course_id, extract_date, min(file) AS file
    FROM staged.records
    GROUP BY ALL
    HAVING count(problem) < count(*)
    UNION ALL
    SELECT source, course_id, max(extract_date), NULL
    FROM history.extracts
    WHERE list_contains($emptied::VARCHAR[], source)
    GROUP BY ALL
),
versions AS (
    SELECT source, course_id, extract_date, NULL AS file, false AS is_staged FROM history.extracts
    UNION ALL
    SELECT *, true FROM offered
),
pairs AS (
    SELECT *, lag(extract_date) OVER in_order AS date_before, lag(is_staged) OVER in_order AS follows_staged
    FROM versions
    WINDOW in_order AS (PARTITION BY source, course_id ORDER BY extract_date, is_staged)
    QUALIFY is_staged
),
expected AS (
    SELECT source, course_id, pairs.extract_date, pairs.file, student_id, bool_or(passed IS NOT NULL) AS has_result
    FROM pairs
    JOIN staged.records AS earlier USING (source, course_id)
    WHERE follows_staged AND earlier.extract_date = date_before AND state = 'enrolled' AND problem IS NULL
    GROUP BY ALL
    UNION ALL
    SELECT source, course_id, pairs.extract_date, pairs.file, student_id, arg_max(passed IS NOT NULL, earlier.extract_date)
    FROM pairs
    JOIN history.records AS earlier USING (source, course_id)
    WHERE NOT follows_staged AND earlier.extract_date <= date_before
    GROUP BY ALL
    HAVING arg_max(state, earlier.extract_date) = 'enrolled'
),
listed AS (
    SELECT DISTINCT source, course_id, extract_date, student_id, true AS is_listed FROM staged.records
)
SELECT
    source, file, extract_date, course_id,
    count(*) AS rows,
    coalesce(list(student_id) FILTER (is_listed IS NULL AND NOT has_result), []) AS lost_ids
FROM expected
LEFT JOIN listed USING (source, course_id, extract_date, student_id)
GROUP BY ALL
