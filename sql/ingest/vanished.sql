-- One row per new extract and course that lacks enrolled students whom the one before it had.
-- The stored roster comes before a new extract of the same date, which would replace it.
WITH stored AS (
    SELECT source, course_id, student_id, arg_max(state, extract_date) AS state
    FROM history.records
    SEMI JOIN staged.records AS new USING (source, course_id)
    GROUP BY source, course_id, student_id
),
rosters AS (
    SELECT source, course_id, student_id, state, 2 * (extract_date - DATE '1970-01-01') AS turn
    FROM stored
    JOIN (SELECT source, course_id, max(extract_date) AS extract_date FROM history.extracts GROUP BY ALL)
        USING (source, course_id)
    UNION
    SELECT source, course_id, student_id, state, 2 * (extract_date - DATE '1970-01-01') + 1
    FROM staged.records
    WHERE student_id IS NOT NULL
),
turns AS (
    SELECT *, lead(turn) OVER (PARTITION BY source, course_id ORDER BY turn) AS next_turn
    FROM (SELECT DISTINCT source, course_id, turn FROM rosters)
),
compared AS (
    SELECT
        source,
        course_id,
        DATE '1970-01-01' + (next_turn // 2)::INTEGER AS extract_date,
        turn % 2 = 0 AS against_stored,
        count(*) AS students,
        count(*) FILTER (NOT EXISTS (
            FROM rosters AS later
            WHERE later.source = rosters.source AND later.course_id = rosters.course_id
                AND later.student_id = rosters.student_id AND later.turn = next_turn
        )) AS vanished
    FROM rosters
    JOIN turns USING (source, course_id, turn)
    WHERE state = 'enrolled' AND next_turn % 2 = 1
    GROUP BY ALL
),
files AS (
    SELECT source, course_id, extract_date, min(file) AS file FROM staged.records GROUP BY ALL
)
FROM compared JOIN files USING (source, course_id, extract_date) WHERE vanished > 0 ORDER BY ALL
