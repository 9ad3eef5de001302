-- One row per user with a login or an enrolment. Of several logins, the one that the registrar
-- enrolled them by counts, and else the oldest that is in use. A deleted one comes last, and still
-- says whose the account was.
-- Takes: canvas_pseudonyms, canvas_enrollments, $has_registrar.
WITH logins AS (
    SELECT user_id, registrar_id, file, row
    FROM canvas_pseudonyms
    WHERE is_latest AND registrar_id IS NOT NULL
    QUALIFY row_number() OVER (
        PARTITION BY user_id
        ORDER BY
            workflow_state IS NOT DISTINCT FROM 'deleted',
            (id IN (SELECT sis_pseudonym_id FROM canvas_enrollments WHERE is_latest AND type = 'StudentEnrollment')) IS NOT TRUE,
            workflow_state IS DISTINCT FROM 'active',
            length(id), id
    ) = 1
)
SELECT file, row, user_id AS lms_user_id, if($has_registrar, registrar_id, user_id) AS student_id
FROM (SELECT user_id FROM canvas_pseudonyms UNION SELECT user_id FROM canvas_enrollments)
LEFT JOIN logins USING (user_id)
WHERE user_id IS NOT NULL
ORDER BY ALL
