-- One row per cached snapshot that is over a week old. Training reads the weekly checkpoints
-- and each course's last day again, so those are kept.
SELECT name, course_id, as_of
FROM cache_entries
ANTI JOIN checkpoints USING (course_id, as_of)
ANTI JOIN (SELECT course_id, end_date AS as_of FROM courses) USING (course_id, as_of)
WHERE as_of < $as_of::DATE - 7
