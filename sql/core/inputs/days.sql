-- One row per course, with a digest of what its course_days are built from.
-- Takes: calendars, breaks, uncovered_days, signal_gaps.
SELECT course_id, hash(sum(digest)) AS inputs
FROM (
    SELECT course_id, hash(hash(*COLUMNS(*))) AS digest FROM calendars
    UNION ALL
    SELECT course_id, hash(hash(*COLUMNS(*))) FROM breaks
    UNION ALL
    SELECT course_id, hash(hash(*COLUMNS(*))) FROM uncovered_days
    UNION ALL
    SELECT course_id, hash(hash(*COLUMNS(*))) FROM signal_gaps
)
GROUP BY course_id
