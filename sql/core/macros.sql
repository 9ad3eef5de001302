-- The day of a Unix time at the university.
SET VARIABLE university_zone = $timezone;
CREATE OR REPLACE TEMP MACRO local_date(seconds) AS
    timezone(getvariable('university_zone'), to_timestamp(seconds))::DATE;

-- An id apart from its letter case and the leading zeros that spreadsheets drop.
CREATE OR REPLACE TEMP MACRO loose(id) AS regexp_replace(lower(id), '^0+(\d+)$', '\1');
