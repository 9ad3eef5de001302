-- One row per row of studentVle. Rows that repeat a student, site and day are separate counts.
-- Takes: vle, student_vle, origin, days.
WITH sites AS (
    SELECT
        cell_integer(id_site) AS site,
        min(CASE
            WHEN activity_type = 'homepage' THEN 'home'
            WHEN activity_type IN ('forumng', 'ouwiki', 'oucollaborate', 'ouelluminate', 'glossary') THEN 'forum'
            WHEN activity_type IN ('quiz', 'externalquiz', 'questionnaire') THEN 'quiz'
            ELSE 'content'
        END) AS kind
    FROM vle
    GROUP BY site
)
SELECT
    file,
    row,
    CASE
        WHEN ragged IS NOT NULL THEN ragged
        WHEN code_module IS NULL THEN 'code_module is missing'
        WHEN cell_integer(id_student) IS NULL THEN 'id_student is not a number'
        WHEN noon IS NULL THEN 'date is not a day number, or the presentation is not in the table courses'
    END AS problem,
    row AS event_id,
    code_module || '-' || student_vle.code_presentation AS lms_course_id,
    if(cell_integer(id_student) IS NULL, NULL, id_student::VARCHAR) AS lms_user_id,
    noon AS occurred_at,
    coalesce(kind, 'other') AS kind,
    cell_integer(id_site) AS object_id,
    try_cast(sum_click AS INTEGER) AS clicks
FROM student_vle
CROSS JOIN origin
LEFT JOIN days ON days.code_presentation = student_vle.code_presentation AND day = cell_integer(student_vle.date)
LEFT JOIN sites ON site = cell_integer(id_site)
