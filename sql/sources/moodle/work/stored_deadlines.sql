-- One row per piece of work, and per student with terms of their own: the last version in history.
-- Takes: $source.
SELECT DISTINCT ON (lms_course_id, assessment_id, lms_user_id)
    lms_course_id, assessment_id, lms_user_id, kind,
    coalesce(known_at, 0) AS last_known, due_at AS last_due, closes_at AS last_closes, required AS last_required
FROM history.assessments
WHERE source = $source
ORDER BY known_at DESC NULLS LAST
