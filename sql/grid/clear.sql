-- Everything that the nightly stage publishes. What the grid command sampled for a course stays.
DELETE FROM published.grid_results;
DELETE FROM published.grid_choice;
DELETE FROM published.grid_posteriors WHERE course_id IS NULL;
