-- The courses of $source take their codes from another field, which is no renaming of them.
-- Takes: $source.
UPDATE history.lms_courses AS old
SET code = new.code
FROM staged.lms_courses AS new
JOIN (
    SELECT lms_course_id, arg_max_null(code, read_after) AS old_code FROM history.lms_courses WHERE source = $source GROUP BY ALL
) USING (lms_course_id)
WHERE old.source = $source AND new.source = $source AND new.problem IS NULL
    AND old.lms_course_id = new.lms_course_id AND old.code IS NOT DISTINCT FROM old_code
