-- Fills enrolments for `redone` from `versions`, within the time for which each course had its code.
-- A cancelled course's students have no outcome. A recoded course's go on under the new code.
-- Takes: redone, versions, listings.
DELETE FROM enrolments WHERE course_id IN (FROM redone);
INSERT INTO enrolments BY NAME
WITH dated AS (
    FROM versions JOIN (SELECT course_id, opened_on, closed_on FROM courses) USING (course_id)
)
SELECT * EXCLUDE (opened_on, closed_on)
    REPLACE (greatest(known_from, opened_on) AS known_from, least(known_until, closed_on) AS known_until)
FROM dated
WHERE greatest(known_from, opened_on) < least(known_until, closed_on)
UNION ALL BY NAME
SELECT
    course_id, student_id, closed_on AS known_from, DATE '9999-12-31' AS known_until, 'vanished' AS state,
    has_account, is_suspended, enrolled_on
FROM dated
WHERE known_from < closed_on AND closed_on <= known_until
    AND course_id NOT IN (SELECT listed_course FROM listings WHERE listed_course <> listings.course_id)
ORDER BY course_id, student_id, known_from;
