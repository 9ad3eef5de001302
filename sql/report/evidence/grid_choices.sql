-- One row per module's choice, after the choice on all courses.
-- Takes: $as_of.
FROM grid_choice WHERE as_of <= $as_of ORDER BY module NULLS FIRST;
