-- One row per course, with a digest of the deadlines, submissions, marks and titles stored for its places,
-- of its students' absences, and of how far its deadlines have been seen to pass.
-- Takes: absences, last_seen.
SELECT course_id, hash(sum(digest)) AS inputs
FROM (
    SELECT source, lms_course_id, sum(hash(hash(*COLUMNS(*)))) AS digest FROM history.assessments GROUP BY source, lms_course_id
    UNION ALL
    SELECT source, lms_course_id, sum(hash(hash(*COLUMNS(*)))) FROM history.submissions GROUP BY source, lms_course_id
    UNION ALL
    SELECT source, lms_course_id, sum(hash(hash(*COLUMNS(*)))) FROM history.marks GROUP BY source, lms_course_id
    UNION ALL
    SELECT source, lms_course_id, sum(hash(hash(*COLUMNS(*)))) FROM history.titles GROUP BY source, lms_course_id
)
JOIN course_links USING (source, lms_course_id)
GROUP BY course_id
UNION ALL
SELECT course_id, hash(sum(hash(hash(*COLUMNS(*))))) FROM absences GROUP BY course_id
UNION ALL
SELECT course_id, hash(sum(hash(hash(assessment_id, until))))
FROM (
    SELECT course_id, assessment_id, least(seen_until, coalesce(max(last_due_at) OVER (PARTITION BY course_id), 0)) AS until
    FROM last_seen JOIN course_links USING (source, lms_course_id)
)
GROUP BY course_id
