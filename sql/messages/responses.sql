-- One row per real message from $since that is $days old by $as_of, with what the student did in
-- its main course from the morning after: the day of their first activity, of handing in its piece,
-- and on which a run first found them enrolled for its term.
-- Takes: $since, $as_of, $days.
WITH chosen AS (
    SELECT messages.*, assessment_id, due_on, next_term
    FROM published.messages
    LEFT JOIN (FROM published.message_items WHERE place = 1) USING (as_of, student_id)
    WHERE NOT replayed AND as_of BETWEEN $since AND $as_of - $days::INTEGER
),
renamed AS MATERIALIZED (
    SELECT row_number() OVER () AS message, * FROM under_todays_ids('chosen')
),
activity AS (
    SELECT message, count(*) FILTER (date <= as_of) AS days_before, min(date) FILTER (date > as_of) AS active_on
    FROM renamed
    JOIN daily_activity USING (course_id, student_id)
    WHERE date > as_of - 28 AND date <= $as_of AND date > (SELECT min(as_of) - 28 FROM chosen)
    GROUP BY message
),
work AS (
    SELECT message, min(done_on) AS handed_on
    FROM (
        SELECT message, submitted_on AS done_on FROM renamed JOIN submissions USING (course_id, student_id, assessment_id)
        UNION ALL
        SELECT message, known_from FROM renamed JOIN marks USING (course_id, student_id, assessment_id) WHERE score > 0
    )
    WHERE done_on <= $as_of
    GROUP BY message
),
enrolled AS (
    FROM published.return_scores
    WHERE enrolled_next AND as_of BETWEEN (SELECT min(as_of) FROM chosen WHERE next_term IS NOT NULL) AND $as_of
),
terms AS (
    SELECT message, min(later.as_of) AS enrolled_on
    FROM renamed
    JOIN under_each_id('enrolled') AS later USING (student_id, next_term)
    GROUP BY message
)
SELECT
    renamed.* EXCLUDE (message), coalesce(person_id, student_id) AS person_id,
    coalesce(days_before, 0) AS days_before, active_on, handed_on, enrolled_on
FROM renamed
LEFT JOIN people USING (student_id)
LEFT JOIN activity USING (message)
LEFT JOIN work USING (message)
LEFT JOIN terms USING (message)
ORDER BY as_of, student_id;
