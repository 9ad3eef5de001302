-- Days are worked out from the configured time zone, never from the machine's.
SET TimeZone = 'UTC';
SET enable_progress_bar = false;
-- A query reads only the tables that it is given, not Python variables that share their names.
SET python_enable_replacements = false;
