-- One row per time that a student was out of a course or, with an `arrival`, out of one of its places.
-- Platforms delete a leaver's marks, groups and exemptions, none of which says anything of their work.
-- An account's own rows show what `enrolments` does not: leaving and coming back within a day.
-- Takes: members, $timezone.
WITH turns AS (
    FROM history.lms_enrolments
    SEMI JOIN (FROM history.lms_enrolments WHERE NOT enrolled) USING (source, lms_course_id, lms_user_id)
),
spells AS (
    SELECT
        *,
        min(changed_at) FILTER (enrolled) OVER (
            PARTITION BY source, lms_course_id, lms_user_id ORDER BY changed_at, enrolled
            ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING
        ) AS back_at
    FROM turns
)
SELECT
    course_id, student_id, arrival, local_date(changed_at, $timezone) AS left_on,
    coalesce(local_date(back_at, $timezone), DATE '9999-12-31') AS back_on
FROM spells
JOIN members USING (source, lms_course_id, lms_user_id)
WHERE NOT enrolled AND read_after BETWEEN from_read AND to_read AND left_on BETWEEN from_day AND to_day
UNION
SELECT
    course_id, student_id, NULL, known_from,
    coalesce(min(known_from) FILTER (state = 'enrolled' AND unenrolled_on IS NULL) OVER later, DATE '9999-12-31')
FROM enrolments
SEMI JOIN (FROM enrolments WHERE state <> 'enrolled' OR unenrolled_on IS NOT NULL) USING (course_id, student_id)
WINDOW later AS (PARTITION BY course_id, student_id ORDER BY known_from ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)
QUALIFY state <> 'enrolled' OR unenrolled_on IS NOT NULL
