-- One row per student in these courses and protected attribute that the settings list.
-- Takes: $course_ids, $attributes.
SELECT course_id, student_id, attribute, value AS group_name
FROM protected_attributes
WHERE course_id IN (SELECT unnest($course_ids::VARCHAR[]))
    AND attribute IN (SELECT unnest($attributes::VARCHAR[]))
ORDER BY ALL
