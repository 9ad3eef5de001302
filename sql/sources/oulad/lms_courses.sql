-- One row per course. Its last day is its length less one.
-- Takes: oulad_courses, days.
SELECT
    file,
    row,
    if(last.noon IS NULL, 'module_presentation_length is not a number of days', NULL) AS problem,
    code_module || '-' || oulad_courses.code_presentation AS lms_course_id,
    lms_course_id AS code,
    first.noon AS starts_at,
    last.noon AS ends_at
FROM oulad_courses
JOIN days AS first ON first.code_presentation = oulad_courses.code_presentation AND first.day = 0
LEFT JOIN days AS last
    ON last.code_presentation = oulad_courses.code_presentation
    AND last.day = cell_integer(module_presentation_length) - 1
