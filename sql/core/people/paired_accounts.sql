-- One row per id that `student_crosswalk` gives to a student, in a source with no table of users.
-- A card's number may be another student's id. So where a source's ids are found in the crosswalk at
-- least as often as on the registrar's rolls, the crosswalk `lists_accounts`, and it overrules the
-- rolls. In any other source it has only the ids that are on no roll.
-- Takes: student_crosswalk, $with_moodle_ids.
WITH seen AS (
    SELECT DISTINCT source, lms_user_id
    FROM (
        SELECT source, lms_user_id
        FROM lms_days
        SEMI JOIN (SELECT source FROM source_days EXCEPT SELECT source FROM history.lms_users) USING (source)
        UNION ALL SELECT source, lms_user_id FROM history.submissions
        UNION ALL SELECT source, lms_user_id FROM history.marks
    )
    ANTI JOIN history.lms_users USING (source)
    WHERE lms_user_id IS NOT NULL
),
registered AS (
    SELECT DISTINCT loose(student_id) FROM history.records
),
loosely_paired AS (
    SELECT loose(lms_user_id) AS loose_id, min(student_id) AS student_id
    FROM student_crosswalk
    GROUP BY loose_id
    HAVING count(DISTINCT student_id) = 1
),
looked_up AS (
    SELECT
        source, lms_user_id,
        coalesce(exact.student_id, loosely_paired.student_id) AS holder,
        loose(lms_user_id) IN (FROM registered) AS is_on_roll
    FROM seen
    LEFT JOIN student_crosswalk AS exact USING (lms_user_id)
    LEFT JOIN loosely_paired ON loose_id = loose(lms_user_id)
),
found AS (
    SELECT
        *,
        -- With no registrar, any id that is not paired may be a student's own.
        count(holder) OVER (PARTITION BY source) >= greatest(
            1, count_if(if(EXISTS (FROM registered), is_on_roll, holder IS NULL)) OVER (PARTITION BY source)
        ) AS lists_accounts
    FROM looked_up
)
SELECT source, lms_user_id, holder AS student_id, lists_accounts
FROM found
WHERE holder IS NOT NULL AND (lists_accounts OR NOT is_on_roll)
UNION ALL
-- Those who have no card go by their own id, unless the two kinds of id are known to meet by chance.
SELECT source, lms_user_id, lms_user_id, true
FROM found
WHERE lists_accounts AND holder IS NULL AND is_on_roll AND NOT list_contains($with_moodle_ids::VARCHAR[], source)
    AND NOT EXISTS (FROM student_crosswalk WHERE loose(lms_user_id) IN (FROM registered) AND loose(lms_user_id) <> loose(student_id))
UNION ALL
-- Only a registrar's roll can have a student who never came. Nor is one who was forgotten brought back.
SELECT source, lms_user_id, student_id, true
FROM ((SELECT DISTINCT source FROM found WHERE lists_accounts) CROSS JOIN student_crosswalk)
ANTI JOIN found USING (source, lms_user_id)
WHERE EXISTS (FROM registered)
