SET VARIABLE university_zone = $timezone;
CREATE OR REPLACE TEMP MACRO local_date(seconds) AS
    timezone(getvariable('university_zone'), to_timestamp(seconds))::DATE;
