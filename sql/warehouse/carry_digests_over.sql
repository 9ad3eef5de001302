-- Gives scored dates the digests in `after` wherever they had those in `before`, or had none.
-- Takes: before, after.
UPDATE scored_dates AS scored
SET
    course_digest = if(scored.course_digest = before.course_digest, after.course_digest, scored.course_digest),
    world_digest = if(scored.world_digest IN (before.world_digest, ''), after.world_digest, scored.world_digest),
    -- Its scores may differ now, so a backfill must not pass over it.
    method_digest = if(scored.world_digest = after.world_digest, method_digest, '')
FROM before
JOIN after USING (course_id, as_of)
WHERE scored.course_id = before.course_id AND scored.as_of = before.as_of;
