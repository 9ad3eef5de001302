-- The row goes whole: its id and its second would point to its user as well as their id would.
DELETE FROM staged.events WHERE anonymous AND problem IS NULL
