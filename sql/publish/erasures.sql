-- A number that changes whenever a student is forgotten or a course is pruned.
SELECT (SELECT count(*) FROM forgotten) + (SELECT count(*) FROM pruned_courses);
