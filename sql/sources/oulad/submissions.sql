-- One row per piece of work handed in.
-- Takes: student_assessment, oulad_assessments, days.
SELECT
    student_assessment.file,
    student_assessment.row,
    if(code_module IS NULL, 'the assessment is not in the table assessments', NULL) AS problem,
    code_module || '-' || oulad_assessments.code_presentation AS lms_course_id,
    id_assessment AS assessment_id,
    id_student AS lms_user_id,
    noon AS submitted_at,
    coalesce(try_cast(is_banked AS BOOLEAN), false) AS carried_over
FROM student_assessment
LEFT JOIN oulad_assessments USING (id_assessment)
LEFT JOIN days
    ON days.code_presentation = oulad_assessments.code_presentation AND day = cell_integer(date_submitted)
