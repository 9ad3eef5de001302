-- One row per course and date before $as_of that is waiting for data.
SELECT
    course_id,
    as_of,
    course_digest AS held_digest,
    as_of IN (SELECT as_of FROM acceptances WHERE check_name IN ('freshness', 'nobody_scored')) AS is_accepted
FROM scored_dates
ANTI JOIN courses ON courses.course_id = scored_dates.course_id AND closed_on <= as_of
WHERE held AND as_of < $as_of
