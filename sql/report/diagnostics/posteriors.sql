-- One row per quantity of the posterior at the cell chosen on all courses.
-- Takes: $as_of.
FROM grid_posteriors
WHERE as_of <= $as_of AND module IS NULL AND course_id IS NULL
ORDER BY list_position(['r', 'alpha', 's', 'beta', 'p_alive'], quantity), mode DESC, example;
