-- One row per version of a deadline in one of `work_links`.
-- Sources give only changes, so a piece from before a reset is still there, less a deadline that has
-- gone by. One from before a rebuild is there only if somebody has handed it in or had a mark since.
-- Takes: hand_ins, work_links, members, $timezone.
WITH in_use AS (
    SELECT course_id, arrival, assessment_id FROM hand_ins
    UNION
    SELECT course_id, arrival, assessment_id
    FROM history.marks
    JOIN work_links USING (source, lms_course_id)
    WHERE from_read > 0 AND read_after BETWEEN from_read AND to_read
),
versions AS (
    SELECT course_id, arrival, NULL AS student_id, start_date, from_day, to_day, assessments.*
    FROM history.assessments
    JOIN work_links USING (source, lms_course_id)
    WHERE lms_user_id IS NULL AND read_after <= to_read
        AND (read_after >= from_read OR (course_id, arrival, assessment_id) IN (FROM in_use))
    UNION ALL
    SELECT course_id, arrival, student_id, start_date, from_day, to_day, assessments.*
    FROM history.assessments
    JOIN members USING (source, lms_course_id, lms_user_id)
    SEMI JOIN work_links USING (course_id, arrival)
    WHERE read_after BETWEEN from_read AND to_read
        AND (from_day = DATE '0001-01-01' OR local_date(greatest(known_at, due_at), $timezone) >= from_day)
)
SELECT * EXCLUDE (source, lms_course_id, lms_user_id, from_day, to_day)
    REPLACE (if(local_date(due_at, $timezone) < from_day, NULL, due_at) AS due_at)
FROM versions
WHERE coalesce(local_date(known_at, $timezone) <= to_day, true)
