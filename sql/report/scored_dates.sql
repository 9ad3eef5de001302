-- One row per course and week with scores, counting back from its last scores up to the date.
-- week_before is that of the last scores, as in compared_dates. Reading that view too would be a
-- second pass over every score. `runs` changes whenever a date of the week is scored again.
-- Takes: $as_of.
WITH scored AS (
    SELECT course_id, as_of, hash(hash(as_of, run_id)) AS run, max(as_of) OVER (PARTITION BY course_id) AS scored_on
    FROM (SELECT DISTINCT course_id, as_of, run_id FROM student_scores WHERE as_of <= $as_of)
),

weekly AS (
    SELECT course_id, scored_on, (scored_on - as_of) // 7 AS weeks_ago, max(as_of) AS last_date, bit_xor(run) AS runs
    FROM scored
    GROUP BY ALL
)

SELECT
    course_id,
    last_date AS as_of,
    max(if(weeks_ago = 1, last_date, NULL)) OVER (PARTITION BY course_id) AS week_before,
    scored_on,
    runs
FROM weekly;
