-- One row per course with a source of activity that has no table of users, and the first such source.
SELECT course_id, min(source) FROM main_links ANTI JOIN history.lms_users USING (source) GROUP BY course_id
