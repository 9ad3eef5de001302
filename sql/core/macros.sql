-- The day of a Unix time at the university.
-- Takes: $timezone.
SET VARIABLE university_zone = $timezone;
CREATE OR REPLACE TEMP MACRO local_date(seconds) AS
    timezone(getvariable('university_zone'), to_timestamp(seconds))::DATE;
-- A file's name without its date, which one night's extract shares with the next.
CREATE OR REPLACE TEMP MACRO undated(file) AS regexp_replace(file, '\d{6,}|\d+[-_. ]\w{1,9}[-_. ]\d+', '', 'g');
