-- One row per assessment. Some exams have no date.
-- Takes: oulad_assessments, days.
SELECT
    file,
    row,
    if(not_a_number(oulad_assessments.date) OR not_a_number(weight), 'date or weight is not a number', NULL) AS problem,
    code_module || '-' || oulad_assessments.code_presentation AS lms_course_id,
    id_assessment AS assessment_id,
    CASE upper(assessment_type) WHEN 'TMA' THEN 'assignment' WHEN 'CMA' THEN 'quiz' WHEN 'EXAM' THEN 'exam' END AS kind,
    noon AS due_at,
    try_cast(weight AS DOUBLE) AS weight
FROM oulad_assessments
LEFT JOIN days
    ON days.code_presentation = oulad_assessments.code_presentation AND day = cell_integer(oulad_assessments.date)
