-- One row per version of a piece for its class, and per moment at which a student's own terms may have
-- changed. Special access has dates of its own, and alone opens a restricted folder.
-- Takes: d2l_pieces, d2l_owners, d2l_grades, d2l_access, d2l_exemptions.
WITH pieces AS (
    SELECT
        *,
        is_needed AND is_restricted IS NOT TRUE AS class_required,
        if(known_at = min(known_at) OVER (PARTITION BY assessment_id), 0, known_at) AS holds_from
    FROM d2l_pieces
),
access AS (
    SELECT
        file, row, 'assign:' || DropboxId AS assessment_id, UserId, known_at AS since,
        IsDeleted IS NOT TRUE AS has_access, coalesce(DueDate, EndDate) AS own_due
    FROM d2l_access
    WHERE stands
),
-- The log names a grade item, a folder or a quiz. Within one course, their ids do not meet.
objects AS (
    SELECT lms_course_id AS OrgUnitId, object_id AS ObjectId, assessment_id FROM d2l_pieces
    UNION SELECT lms_course_id, GradeObjectId, assessment_id FROM d2l_owners WHERE is_owner
),
exemptions AS (
    FROM (
        SELECT file, row, assessment_id, UserId, marked_at AS since, is_exempt, turn
        FROM d2l_grades
        JOIN d2l_owners USING (GradeObjectId)
        WHERE is_owner
        QUALIFY bool_or(is_exempt) OVER (PARTITION BY GradeObjectId, UserId ORDER BY turn)
        UNION ALL
        SELECT file, row, assessment_id, UserId, LastModifiedUtc, LogTypeName, ActivityExemptionsLogId
        FROM d2l_exemptions
        JOIN objects USING (OrgUnitId, ObjectId)
    )
    QUALIFY row_number() OVER (PARTITION BY assessment_id, UserId, since ORDER BY turn DESC) = 1
),
own_moments AS (
    SELECT file, row, assessment_id, UserId, since FROM access
    UNION ALL SELECT file, row, assessment_id, UserId, since FROM exemptions
),
moments AS (
    SELECT DISTINCT ON (assessment_id, UserId, since) *
    FROM (
        FROM own_moments
        UNION ALL
        SELECT pieces.file, pieces.row, assessment_id, UserId, holds_from
        FROM own_moments
        JOIN pieces USING (assessment_id)
        WHERE holds_from > since
    )
)
SELECT
    file, row, lms_course_id, assessment_id, NULL::VARCHAR AS lms_user_id, kind, due_at, class_required AS required,
    NULL::DOUBLE AS weight, nullif(known_at, 0) AS known_at, NULL::BIGINT AS guess,
    is_open OR assessment_id IN (SELECT assessment_id FROM d2l_owners WHERE is_owner) AS is_news
FROM pieces
UNION ALL
SELECT
    own.file, own.row, lms_course_id, own.assessment_id, 'user:' || own.UserId, kind,
    if(has_access, own_due, due_at) AS deadline,
    if(has_access, is_needed, class_required) AND is_exempt IS NOT TRUE AS own_required,
    NULL, nullif(own.since, 0), NULL,
    is_exempt IS TRUE OR (deadline, own_required) IS DISTINCT FROM (due_at, class_required)
FROM moments AS own
ASOF JOIN pieces ON pieces.assessment_id = own.assessment_id AND own.since >= holds_from
ASOF LEFT JOIN access ON access.assessment_id = own.assessment_id AND access.UserId = own.UserId AND own.since >= access.since
ASOF LEFT JOIN exemptions
    ON exemptions.assessment_id = own.assessment_id AND exemptions.UserId = own.UserId AND own.since >= exemptions.since
