-- The earlier marks from before the first version that tonight's files have.
-- Takes: d2l_earlier, d2l_grades, d2l_owners.
WITH first_versions AS (
    SELECT assessment_id, 'user:' || UserId AS lms_user_id, min(marked_at) AS first_at
    FROM d2l_grades
    JOIN d2l_owners USING (GradeObjectId)
    GROUP BY ALL
)
SELECT lms_course_id, assessment_id, lms_user_id, score, release_known, time AS known_at
FROM d2l_earlier
LEFT JOIN first_versions USING (assessment_id, lms_user_id)
WHERE fact = 'marks' AND time < coalesce(first_at, open_ended())
