-- One row per version of a piece of work: a folder, a quiz, or a grade item that has results.
-- `is_needed` is whether whoever is set the piece must hand it in. It is NULL where the sets cannot tell:
-- a release condition may hide it, it is handed in on paper, its groups' members are not known, or it is a
-- quiz, whose special access is in no data set.
-- Takes: d2l_folders, d2l_quizzes, d2l_items, d2l_grades, d2l_submissions, d2l_rolls.
WITH group_folders AS (
    SELECT DropboxId, bool_and(SubmitterId::VARCHAR IN (SELECT OrgUnitId FROM d2l_rolls)) AS has_members
    FROM d2l_submissions
    WHERE lower(SubmitterType) = 'group'
    GROUP BY DropboxId
),
set_work AS (
    SELECT
        file, row, OrgUnitId, 'assign:' || DropboxId AS assessment_id, 'assignment' AS kind, DropboxId AS object_id,
        GradeItemId AS GradeObjectId, Name AS title, coalesce(DueDate, EndDate) AS due_at, known_at, is_latest,
        IsDeleted IS NOT TRUE AND IsHidden IS NOT TRUE AS is_open,
        IsDeleted IS TRUE AS is_deleted,
        IsRestricted IS TRUE AS is_restricted,
        coalesce(ResultId > 0, false) AS has_condition,
        regexp_matches(SubmissionType, '(?i)paper|observed') IS TRUE AS is_offline,
        regexp_matches(CompletionType, '(?i)learner') IS TRUE AS is_ticked_off,
        NOT has_condition AND NOT is_offline
            AND coalesce(has_members, lower(Type) IS DISTINCT FROM 'group' OR EXISTS (FROM d2l_rolls)) AS is_certain
    FROM d2l_folders
    LEFT JOIN group_folders USING (DropboxId)
    WHERE stands
    UNION ALL BY NAME
    SELECT
        file, row, OrgUnitId, 'quiz:' || QuizId AS assessment_id, 'quiz' AS kind, QuizId AS object_id, GradeObjectId,
        QuizName AS title, coalesce(DueDate, EndDate) AS due_at, is_latest, IsActive IS NOT FALSE AS is_open,
        if(known_at = min(known_at) OVER (PARTITION BY QuizId), least(known_at, CreationDate), known_at) AS known_at
    FROM d2l_quizzes
    WHERE stands
),
items AS (
    SELECT GradeObjectId, Name, IsDeleted, IsDeleted IS NOT TRUE AND (IsBonus OR ExcludeFromFinalGradeCalc) AS is_extra
    FROM d2l_items
    WHERE is_latest
),
marked AS (
    SELECT
        min(file) AS file, min(row) AS row, min(OrgUnitId) AS OrgUnitId, 'grade:' || GradeObjectId AS assessment_id,
        'assignment' AS kind, GradeObjectId, any_value(Name) AS title, min(marked_at) AS known_at, true AS is_latest,
        any_value(IsDeleted) IS NOT TRUE
            AND (GradeObjectId IN (SELECT GradeObjectId FROM set_work WHERE is_latest)) IS NOT TRUE AS is_open
    FROM d2l_grades
    JOIN items USING (GradeObjectId)
    GROUP BY GradeObjectId
)
SELECT
    pieces.* EXCLUDE (OrgUnitId, is_certain),
    OrgUnitId AS lms_course_id,
    is_open AND is_extra IS NOT TRUE AND nullif(is_certain, false) AS is_needed
FROM (FROM set_work UNION ALL BY NAME FROM marked) AS pieces
LEFT JOIN items USING (GradeObjectId)
WHERE OrgUnitId IS NOT NULL
