-- One row per choice, the one on all courses last.
FROM published.grid_choice ORDER BY module NULLS LAST
