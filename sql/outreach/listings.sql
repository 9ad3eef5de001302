-- One row per student on each list issued from $since to $as_of, with what came of it by $as_of.
-- An outcome that is handed back with no date has its list's own.
-- Takes: $since, $as_of.
WITH listings AS (
    SELECT
        as_of AS listed_on, week_of, student_id, course_id, adviser,
        least(as_of + 14, lead(as_of) OVER (PARTITION BY student_id ORDER BY as_of) - 1, $as_of) AS until
    FROM published.outreach_list AS listed
    JOIN published.outreach_weeks USING (as_of)
    WHERE NOT listed.replayed AND as_of BETWEEN $since AND $as_of
),
contacted AS (
    SELECT
        listed_on, student_id, min(as_of) AS tried_on,
        min(as_of) FILTER (outcome IN ('reached', 'referred')) AS reached_on
    FROM listings
    JOIN under_each_id('published.outreach_contacts') USING (student_id)
    WHERE as_of BETWEEN listed_on AND until AND outcome <> 'contact again'
    GROUP BY ALL
),
held AS (
    SELECT listed_on, student_id, arg_max_null(caseload, as_of) AS held_by
    FROM listings
    JOIN published.outreach_caseloads USING (course_id, student_id)
    WHERE as_of <= listed_on
    GROUP BY ALL
),
recent AS (SELECT course_id, student_id, date FROM daily_activity WHERE date BETWEEN $since AND $as_of),
active AS (
    SELECT DISTINCT listed_on, student_id, true AS is_active
    FROM listings
    JOIN under_each_id('recent') USING (course_id, student_id)
    WHERE date BETWEEN listed_on + 1 AND listed_on + 14
)
SELECT
    listed_on, week_of, student_id, course_id, coalesce(adviser, held_by, 'unassigned') AS caseload,
    CASE WHEN tried_on IS NOT NULL THEN greatest(0, tried_on - listed_on - 1) END AS days_to_try,
    CASE WHEN reached_on IS NOT NULL THEN greatest(0, reached_on - listed_on - 1) END AS days_to_reach,
    is_active IS TRUE AS is_active
FROM listings
LEFT JOIN contacted USING (listed_on, student_id)
LEFT JOIN held USING (listed_on, student_id)
LEFT JOIN active USING (listed_on, student_id);
