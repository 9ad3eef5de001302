-- Takes one extract out of the history. Each is stored as its differences from the one before, so
-- what this one changed, and the next kept, becomes the next one's change.
-- Takes: $source, $day.
UPDATE history.records AS wrong
SET extract_date = following.extract_date
FROM (
    SELECT course_id, min(extract_date) AS extract_date
    FROM history.extracts
    WHERE source = $source AND extract_date > $day
    GROUP BY course_id
) AS following
WHERE wrong.source = $source AND wrong.extract_date = $day AND wrong.course_id = following.course_id
    AND (wrong.course_id, wrong.student_id, following.extract_date) NOT IN (
        SELECT course_id, student_id, extract_date FROM history.records WHERE source = $source
    );

DELETE FROM history.records WHERE source = $source AND extract_date = $day;
DELETE FROM history.extracts WHERE source = $source AND extract_date = $day;

-- What only put the wrong extract right is no longer a change.
DELETE FROM history.records
WHERE source = $source AND (course_id, student_id, extract_date) IN (
    SELECT course_id, student_id, extract_date
    FROM (SELECT *, hash(*COLUMNS(* EXCLUDE extract_date)) AS facts FROM history.records WHERE source = $source)
    WINDOW student AS (PARTITION BY course_id, student_id ORDER BY extract_date)
    QUALIFY coalesce(facts = lag(facts) OVER student, state = 'vanished')
);
