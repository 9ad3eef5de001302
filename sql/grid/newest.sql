-- One row: the later of $as_of and the date of what the grid has published.
-- Takes: $as_of.
SELECT greatest($as_of::DATE, max(as_of)) AS as_of FROM published.grid_choice
