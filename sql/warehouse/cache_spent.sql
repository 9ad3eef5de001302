-- One row per cached snapshot that is over a week old. Training reads the weekly checkpoints
-- and what is dated from a course's last day on again, so those are kept.
-- Takes: $as_of.
SELECT name, course_id, as_of
FROM cache_entries
ANTI JOIN checkpoints USING (course_id, as_of)
LEFT JOIN courses USING (course_id)
WHERE as_of < $as_of::DATE - 7 AND as_of < coalesce(end_date, DATE '9999-12-31')
