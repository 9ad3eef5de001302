-- Takes out the staged events of $source that are stored at the same clock time in another zone, and
-- says how many. A whole day apart, they may be two days' totals whose ids start again in each file.
-- Takes: $source.
DELETE FROM staged.events AS new
USING history.events AS old
WHERE new.source = $source AND old.source = $source AND new.problem IS NULL AND new.event_id = old.event_id
    AND (new.lms_user_id, new.lms_course_id, new.event_name) IS NOT DISTINCT FROM (old.lms_user_id, old.lms_course_id, old.event_name)
    AND abs(new.occurred_at - old.occurred_at) IN (SELECT * FROM range(900, 23 * 3600, 900))
