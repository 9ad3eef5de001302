-- One row per student and course. A date of unregistration is a withdrawal whatever the result
-- says; Withdrawn with no date stays enrolled, and fails at the end.
-- The data set is one extract, made after all that it tells of.
-- Takes: student_registration, student_info, oulad_courses, days.
WITH students AS (
    SELECT
        coalesce(student_registration.file, student_info.file) AS file,
        coalesce(student_registration.row, student_info.row) AS row,
        code_module, code_presentation, id_student, date_registration, date_unregistration,
        lower(final_result) AS result,
        lower(highest_education) AS education,
        num_of_prev_attempts, studied_credits
    FROM student_registration
    FULL JOIN student_info USING (code_module, code_presentation, id_student)
),
lengths AS (
    SELECT code_module, code_presentation, max(cell_integer(module_presentation_length)) AS length
    FROM oulad_courses
    GROUP BY ALL
)
SELECT
    file,
    row,
    CASE
        WHEN length IS NULL THEN 'the course is not in the table courses'
        WHEN date_registration IS NOT NULL AND joined.date IS NULL THEN 'date_registration is not a day number'
        WHEN date_unregistration IS NOT NULL AND gone.date IS NULL THEN 'date_unregistration is not a day number'
        WHEN result NOT IN ('pass', 'distinction', 'fail', 'withdrawn')
            THEN 'final_result in studentInfo is none of Pass, Distinction, Fail, Withdrawn'
    END AS problem,
    DATE '2099-12-31' AS extract_date,
    code_module || '-' || students.code_presentation AS course_id,
    id_student AS student_id,
    if(gone.date IS NULL, 'enrolled', 'withdrawn') AS state,
    joined.date AS enrolled_on,
    gone.date AS withdrawn_on,
    result IN ('pass', 'distinction') AS passed,
    last.date AS result_on,
    try_cast(num_of_prev_attempts AS INTEGER) AS previous_attempts,
    try_cast(studied_credits AS DOUBLE) AS credits,
    list_position(
        ['no formal quals', 'lower than a level', 'a level or equivalent', 'he qualification', 'post graduate qualification'],
        education
    ) - 1 AS education_level
FROM students
LEFT JOIN lengths USING (code_module, code_presentation)
LEFT JOIN days AS joined
    ON joined.code_presentation = students.code_presentation AND joined.day = cell_integer(date_registration)
LEFT JOIN days AS gone
    ON gone.code_presentation = students.code_presentation AND gone.day = cell_integer(date_unregistration)
LEFT JOIN days AS last ON last.code_presentation = students.code_presentation AND last.day = length - 1
