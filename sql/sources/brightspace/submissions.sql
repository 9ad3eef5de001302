-- One row per student and piece handed in, at the first time that any set shows. A group's counts for
-- those who were in it at the time. Brightspace itself completes work on paper, so only the student's
-- own tick is a hand-in there.
-- Takes: d2l_submissions, d2l_uploads, d2l_attempts, d2l_pieces, d2l_rolls, $source.
WITH courses AS (
    SELECT lms_course_id, assessment_id FROM d2l_pieces
    UNION SELECT lms_course_id, assessment_id FROM history.assessments WHERE source = $source AND lms_user_id IS NULL
),
offline AS (
    SELECT object_id AS DropboxId, is_ticked_off FROM d2l_pieces WHERE is_latest AND is_offline
),
handed AS (
    SELECT
        file, row, 'assign:' || DropboxId AS assessment_id, SubmitterId, lower(SubmitterType) IS NOT DISTINCT FROM 'group' AS is_group,
        if(LastSubmissionDate IS NOT NULL OR is_ticked_off, least(LastSubmissionDate, CompletionDate), NULL) AS handed_at
    FROM d2l_submissions
    LEFT JOIN offline USING (DropboxId)
    UNION ALL
    SELECT file, row, 'assign:' || DropboxId, coalesce(nullif(GroupId, 0), UserId), coalesce(GroupId > 0, false), DateSubmitted
    FROM d2l_uploads
    WHERE IsPreview IS NOT TRUE
    UNION ALL
    SELECT file, row, 'quiz:' || QuizId, UserId, false, TimeCompleted FROM d2l_attempts
),
spells AS (
    SELECT OrgUnitId, UserId, EnrollmentDate, lead(EnrollmentDate, 1, open_ended()) OVER member AS left_at
    FROM d2l_rolls
    WHERE OrgUnitId IN (SELECT SubmitterId::VARCHAR FROM handed WHERE is_group)
    WINDOW member AS (PARTITION BY OrgUnitId, UserId ORDER BY EnrollmentDate)
    QUALIFY is_in
),
own AS (
    SELECT file, row, assessment_id, SubmitterId AS UserId, handed_at FROM handed WHERE NOT is_group
    UNION ALL
    -- Whoever joins later shares in what the group has handed in.
    SELECT file, row, assessment_id, UserId, greatest(handed_at, EnrollmentDate)
    FROM handed
    JOIN spells ON OrgUnitId = SubmitterId::VARCHAR AND handed_at < left_at
    WHERE is_group
)
SELECT
    min(file) AS file, arg_min(row, file) AS row, lms_course_id, assessment_id, 'user:' || UserId AS lms_user_id,
    min(handed_at) AS submitted_at, false AS carried_over, NULL::BIGINT AS guess, true AS is_news
FROM own
JOIN courses USING (assessment_id)
WHERE handed_at IS NOT NULL AND UserId IS NOT NULL
GROUP BY lms_course_id, assessment_id, UserId
