-- One row per file of a log: what its first rows, in `head`, show about its columns.
-- Takes: head.
SELECT
    file,
    count(id) > 0 AS has_ids,
    coalesce(bool_or(is_local(timecreated)), false) AS has_local_times,
    count(cell_text(courseid)) > 0 AS has_courses,
    2 * count(cell_integer(userid)) < count(userid) AS hashed_users,
    2 * count(cell_integer(courseid)) >= count(cell_text(courseid)) AS numbered_courses
FROM head
GROUP BY file
