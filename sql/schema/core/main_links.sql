-- One row per course and course in a source that says who can be seen in it: those of the signal lms
-- or, where it has none, those of the other signals.
-- Key: course_id, source, lms_course_id.
CREATE VIEW main_links AS
SELECT DISTINCT
    course_id, -- The course.
    source, -- The source's name in the settings.
    lms_course_id -- The source's id for its course.
FROM course_links
LEFT JOIN source_signals USING (source)
-- A source of coursework shows no activity. One of activity with no event yet has an outage.
WHERE source IN (SELECT source FROM source_days UNION SELECT source FROM outages)
QUALIFY signal IS NULL OR bool_and(signal IS NOT NULL) OVER (PARTITION BY course_id);
