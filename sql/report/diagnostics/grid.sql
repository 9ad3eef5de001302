-- One row per cell of the largest finished course's search. Courses try different thresholds, so
-- their maps cannot be averaged.
-- Takes: $as_of.
FROM grid_results
WHERE course_id = (
    SELECT course_id FROM grid_results WHERE as_of <= $as_of
    ORDER BY students DESC, course_id
    LIMIT 1
)
ORDER BY recipe, threshold DESC, week;
