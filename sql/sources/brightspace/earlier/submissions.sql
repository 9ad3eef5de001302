-- The earlier hand-ins. Of a student's several, the first counts.
-- Takes: d2l_earlier.
SELECT lms_course_id, assessment_id, lms_user_id, min(time) AS submitted_at
FROM d2l_earlier
WHERE fact = 'submissions'
GROUP BY ALL
