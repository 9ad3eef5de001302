-- One row per scored course and week. Weeks are counted back from the scores' date, so that the
-- latest is a whole one and does not look like a slump. Only the first may be short.
-- A week in which a feed was down has only the activity that came, and none at all is NULL, not 0.
-- Takes: scored.
WITH weeks AS (
    SELECT *, unnest(range((scored_on - start_date) // 7 + 1)) AS weeks_ago
    FROM scored
),

activity AS (
    SELECT
        course_id,
        (scored_on - date) // 7 AS weeks_ago,
        sum(clicks)::BIGINT AS clicks,
        count(DISTINCT student_id) AS students
    FROM daily_activity
    INNER JOIN scored USING (course_id)
    WHERE date BETWEEN start_date AND scored_on
    GROUP BY ALL
)

SELECT
    course_id,
    scored_on - 7 * weeks_ago::INTEGER AS week_end,
    len([day FOR day IN break_days IF (scored_on - day) BETWEEN 7 * weeks_ago AND 7 * weeks_ago + 6]) > 3
        AS is_break,
    len([day FOR day IN coalesce(gap_days, []) IF (scored_on - day) BETWEEN 7 * weeks_ago AND 7 * weeks_ago + 6]) > 0
        AS has_gap,
    coalesce(clicks, if(has_gap, NULL, 0)) AS clicks,
    coalesce(students, if(has_gap, NULL, 0)) AS students
FROM weeks
LEFT JOIN activity USING (course_id, weeks_ago)
ORDER BY course_id, week_end;
