-- One row per course in an activity source that has events from $since on, or had them at the last build.
-- Takes: $since.
SELECT source, lms_course_id FROM lms_days WHERE date >= $since
UNION
SELECT source, lms_course_id FROM event_counts WHERE week >= $since
