-- One row per course, with a digest of the deadlines, submissions, marks and titles stored for its places,
-- and of its students' absences and its unseen deadlines.
-- Takes: absences, unseen.
SELECT course_id, hash(sum(digest)) AS inputs
FROM (
    SELECT source, lms_course_id, sum(hash(hash(*COLUMNS(*)))) AS digest FROM history.assessments GROUP BY source, lms_course_id
    UNION ALL
    SELECT source, lms_course_id, sum(hash(hash(*COLUMNS(*)))) FROM history.submissions GROUP BY source, lms_course_id
    UNION ALL
    SELECT source, lms_course_id, sum(hash(hash(*COLUMNS(*)))) FROM history.marks GROUP BY source, lms_course_id
    UNION ALL
    SELECT source, lms_course_id, sum(hash(hash(*COLUMNS(*)))) FROM history.titles GROUP BY source, lms_course_id
    UNION ALL
    SELECT source, lms_course_id, sum(hash(hash(due_on))) FROM unseen GROUP BY source, lms_course_id
)
JOIN course_links USING (source, lms_course_id)
GROUP BY course_id
UNION ALL
SELECT course_id, hash(sum(hash(hash(*COLUMNS(*))))) FROM absences GROUP BY course_id
