-- What the nightly step publishes as of $as_of. What the grid command found for a later date, or
-- sampled for one course, stays.
-- Takes: $as_of.
DELETE FROM published.grid_results WHERE as_of <= $as_of;
DELETE FROM published.grid_choice;
DELETE FROM published.grid_posteriors WHERE course_id IS NULL;
