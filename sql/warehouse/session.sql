-- Days are worked out from the configured time zone, never from the machine's.
SET TimeZone = 'UTC';
SET enable_progress_bar = false;
-- A query reads only the tables that it is given, not Python variables that share their names.
SET python_enable_replacements = false;
-- An id apart from its letter case and the leading zeros that spreadsheets drop.
CREATE OR REPLACE TEMP MACRO loose(id) AS regexp_replace(lower(id), '^0+(\d+)$', '\1');
-- Whether two times of creation belong to different accounts. A time zone moves one by less than a day.
CREATE OR REPLACE TEMP MACRO is_remade(old, new) AS abs(new - old) > 86400;
-- The last read of a period that has not ended.
CREATE OR REPLACE TEMP MACRO open_ended() AS 253402214400;
