SELECT course_id, max(end_date) FROM pruned_courses GROUP BY course_id
