-- One row: a source of activity for some of these courses that has no table of users, or NULL.
SELECT min(source)
FROM main_links
ANTI JOIN history.lms_users USING (source)
WHERE course_id IN (SELECT unnest($course_ids::VARCHAR[]))
