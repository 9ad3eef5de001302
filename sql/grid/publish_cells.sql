-- Each course in `cells` replaces its search in grid_results, unless the one there is newer.
-- Takes: cells.
DELETE FROM published.grid_results AS stored
USING (SELECT DISTINCT course_id, as_of FROM cells) AS searched
WHERE stored.course_id = searched.course_id AND stored.as_of <= searched.as_of;

INSERT INTO published.grid_results BY NAME
FROM cells
ANTI JOIN published.grid_results USING (course_id)
ORDER BY course_id, recipe, week, threshold;
