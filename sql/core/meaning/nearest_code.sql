-- At most one row: the unmatched course in a source that is likeliest to be the registrar's $course_id.
-- It has the most of its students or, failing that, the most similar code. $source may be NULL for any.
-- Takes: $course_id, $source, $as_of.
WITH unmatched AS (
    SELECT source, lms_course_id, arg_max(code, read_after) AS code
    FROM history.lms_courses
    ANTI JOIN course_links USING (source, lms_course_id)
    WHERE source = coalesce($source, source) AND code IS NOT NULL
    GROUP BY source, lms_course_id
),
visitors AS (
    SELECT source, lms_course_id, count(DISTINCT lms_user_id) AS students
    FROM lms_days
    SEMI JOIN (
        FROM accounts WHERE student_id IN (SELECT student_id FROM history.records WHERE course_id = $course_id)
    ) USING (source, lms_user_id)
    WHERE date <= $as_of
    GROUP BY ALL
)
SELECT source, code, students IS NOT NULL OR source NOT IN (SELECT source FROM course_links) AS is_telling
FROM unmatched
LEFT JOIN visitors USING (source, lms_course_id)
ORDER BY students DESC NULLS LAST, jaro_winkler_similarity(upper(code), upper($course_id)) DESC, source, code
LIMIT 1
