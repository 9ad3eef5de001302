-- Fills former_ids from `rolls` and `listings`.
-- Takes: rolls, listings.
DELETE FROM former_ids;
INSERT INTO former_ids
SELECT
    coalesce(listings.listed_course, course_id) AS former_course_id,
    coalesce(people.student_id, rolls.student_id) AS former_student_id,
    course_id,
    rolls.student_id
FROM rolls
LEFT JOIN listings USING (course_id)
LEFT JOIN people USING (person_id)
WHERE (former_course_id <> course_id OR former_student_id <> rolls.student_id)
    AND course_id NOT IN (SELECT listed_course FROM listings WHERE listed_course <> listings.course_id)
QUALIFY row_number() OVER (PARTITION BY former_course_id, former_student_id ORDER BY course_id) = 1;
