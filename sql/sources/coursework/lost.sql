-- One row per deadline of the pieces in `lost` that no download has seen pass, as no longer required.
-- If it passed before this download, then from the deadline on, since anyone may have met it.
-- Takes: last_said, lost, $file, $read_at, $timezone.
SELECT
    $file AS file, 1 AS row, last.* REPLACE (false AS required), least(due_at, $read_at) AS known_at,
    NULL::BIGINT AS guess, true AS is_news
FROM (SELECT key.*, facts.* FROM last_said) AS last
JOIN lost USING (lms_course_id, assessment_id)
WHERE required IS NOT FALSE AND end_if_date(due_at, $timezone) > end_if_date(seen_until, $timezone)
