-- One row per row of `wanted` whose piece of work had a title on its day.
-- Takes: wanted.
SELECT wanted.*, title
FROM wanted
JOIN titles USING (course_id, assessment_id)
WHERE known_from <= day AND day < known_until
