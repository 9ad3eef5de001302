-- One row per row of `stated` that changes what was `last_said` of its key, with its time.
-- A row goes by its own time if that is later than the stored one. With none, it has its `guess` in
-- the first reading of its course. Any other change is known from this reading, at $read_at.
-- Takes: last_said, stated, readings, $read_at.
SET VARIABLE read_at = $read_at;

WITH compared AS (
    SELECT stated.*, last_at, last.facts AS last_facts, last_at IS NULL OR known_at > last_at AS is_later, is_first, is_latest
    FROM stated
    LEFT JOIN last_said AS last ON last.key IS NOT DISTINCT FROM stated.key
    LEFT JOIN readings ON readings.lms_course_id = stated.key.lms_course_id
),
dated AS (
    SELECT * REPLACE (
        CASE
            WHEN is_later THEN coalesce(known_at, if(is_first IS NOT FALSE, guess, getvariable('read_at')))
            ELSE greatest(getvariable('read_at'), last_at + 1)
        END AS known_at
    )
    FROM compared
    -- An older export, read late or again, does not undo a newer one.
    QUALIFY is_later OR (
        is_latest
        AND row_number() OVER (PARTITION BY key ORDER BY compared.known_at DESC NULLS FIRST, row DESC) = 1
    )
),
changes AS (
    SELECT *, coalesce(lag(facts) OVER (PARTITION BY key ORDER BY known_at NULLS FIRST, row), last_facts) AS before
    FROM dated
)
SELECT file, row, key.*, facts.*, known_at
FROM changes
WHERE if(before IS NULL, is_news, facts IS DISTINCT FROM before)
