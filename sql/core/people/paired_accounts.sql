-- One row per row of `student_crosswalk` and source that it is for. That is a source with no table
-- of users, whose ids are found in the crosswalk at least as often as on the registrar's rolls.
-- Takes: student_crosswalk.
WITH paired_sources AS (
    SELECT source
    FROM (
        SELECT DISTINCT source, lms_user_id
        FROM lms_days
        SEMI JOIN (SELECT source FROM source_days EXCEPT SELECT source FROM history.lms_users) USING (source)
    )
    GROUP BY source
    HAVING count_if(lms_user_id IN (SELECT lms_user_id FROM student_crosswalk))
        >= greatest(1, count_if(lms_user_id IN (SELECT student_id FROM history.records)))
)
FROM paired_sources, student_crosswalk
-- Only a registrar's roll can have a student who never came. Nor is one who was forgotten brought back.
WHERE EXISTS (FROM history.records) OR lms_user_id IN (SELECT lms_user_id FROM lms_days)
