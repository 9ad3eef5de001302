-- One row per student on a registrar's roll whose account has been suspended, with the days on which
-- that began and ended, in order. Without a registrar, a suspended student has simply left the roll.
-- Takes: lms_changes.
WITH turns AS (
    SELECT course_id, student_id, date
    FROM lms_changes
    WHERE has_registrar AND (enrolled OR suspended)
    QUALIFY enrolled <> lag(enrolled, 1, true) OVER (PARTITION BY course_id, student_id ORDER BY date)
)
SELECT course_id, student_id, list(date ORDER BY date) AS suspension_turns
FROM turns
GROUP BY ALL
