-- One row per marked piece of work. The data set has no time of marking: a computer's mark is taken
-- as known at the later of deadline and submission, and a tutor's 14 days after that.
-- Takes: student_assessment, oulad_assessments, days.
SELECT
    student_assessment.file,
    student_assessment.row,
    if(not_a_number(score), 'score is not a number', NULL) AS problem,
    code_module || '-' || oulad_assessments.code_presentation AS lms_course_id,
    id_assessment AS assessment_id,
    id_student AS lms_user_id,
    try_cast(score AS DOUBLE) / 100 AS score,
    noon AS known_at
FROM student_assessment
JOIN oulad_assessments USING (id_assessment)
LEFT JOIN days
    ON days.code_presentation = oulad_assessments.code_presentation
    AND day = greatest(cell_integer(oulad_assessments.date), cell_integer(date_submitted))
        + if(upper(assessment_type) = 'CMA', 0, 14)
WHERE student_assessment.score IS NOT NULL
