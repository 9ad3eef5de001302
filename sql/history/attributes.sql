CREATE TEMP TABLE new_attributes AS
SELECT course_id, student_id, attribute, arg_max(value, rowid) AS value
FROM staged.attributes
WHERE problem IS NULL AND value IS NOT NULL
GROUP BY course_id, student_id, attribute;

DELETE FROM protected_attributes
WHERE (course_id, student_id, attribute) IN (SELECT course_id, student_id, attribute FROM new_attributes);

INSERT INTO protected_attributes FROM new_attributes;
DROP TABLE new_attributes;
