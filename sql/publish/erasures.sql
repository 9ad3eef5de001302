-- A number that changes whenever a student is forgotten, a course is pruned or the titles are removed.
SELECT (SELECT count(*) FROM forgotten) + (SELECT count(*) FROM pruned_courses)
    + (SELECT coalesce(max(value::BIGINT), 0) FROM state WHERE key = 'titles_removed');
