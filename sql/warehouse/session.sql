-- Days are worked out from the configured time zone, never from the machine's.
SET TimeZone = 'UTC';
SET enable_progress_bar = false;
-- A checkpoint rewrites the end of each table that has changed, so a night has one, as it publishes.
SET wal_autocheckpoint = '256MB';
-- The day of a Unix time in a time zone.
CREATE OR REPLACE TEMP MACRO local_date(seconds, zone) AS timezone(zone, to_timestamp(seconds))::DATE;
-- That day's last second, and the same for a midnight alone, which is how a date with no time is read.
CREATE OR REPLACE TEMP MACRO end_of_day(seconds, zone) AS
    epoch(timezone(zone, (local_date(seconds, zone) + 1)::TIMESTAMP))::BIGINT - 1;
CREATE OR REPLACE TEMP MACRO end_if_date(seconds, zone) AS
    if(end_of_day(seconds - 1, zone) < seconds, end_of_day(seconds, zone), seconds);
-- The Unix time at which the clock in one zone shows what it showed in another.
CREATE OR REPLACE TEMP MACRO rezoned(seconds, old, new) AS
    if(old = new, seconds, epoch(timezone(new, timezone(old, to_timestamp(seconds))))::BIGINT);
-- A file's name without its date, which one night's extract shares with the next.
CREATE OR REPLACE TEMP MACRO undated(file) AS regexp_replace(file, '\d{6,}|\d+[-_. ]\w{1,9}[-_. ]\d+', '', 'g');
-- An id apart from its letter case and the leading zeros that spreadsheets drop.
CREATE OR REPLACE TEMP MACRO loose(id) AS regexp_replace(lower(id), '^0+(\d+)$', '\1');
-- Whether two times of creation belong to different accounts. A time zone moves one by less than a day.
CREATE OR REPLACE TEMP MACRO is_remade(old, new) AS abs(new - old) > 86400;
-- The last read of a period that has not ended.
CREATE OR REPLACE TEMP MACRO open_ended() AS 253402214400;
-- Whether a course with this end date has rolling starts, and so no end.
CREATE OR REPLACE TEMP MACRO is_rolling(end_date) AS end_date = DATE '9999-01-01';
-- Whether a course of this module stands for all of a student's term, in an extract that names no courses.
CREATE OR REPLACE TEMP MACRO is_whole_term(module) AS module = 'WHOLE-TERM';
-- Of some students' rows of history.records, those that mean something other than the one before.
CREATE OR REPLACE TEMP MACRO changes_in(name) AS TABLE
    SELECT * EXCLUDE (facts)
    FROM (
        SELECT * EXCLUDE (as_read), row(
            state, enrolled_on, withdrawn_on, passed, result_on, gpa, mark, grade, course_credits, credits_earned,
            previous_attempts, credits, education_level, marked_withdrawn, prior_gpa, programme, faculty
        ) AS facts
        FROM query_table(name)
    )
    QUALIFY facts IS DISTINCT FROM lag(facts) OVER (PARTITION BY source, course_id, student_id ORDER BY extract_date);
-- What was published keeps the ids of its day. These give a table's rows under each id of their
-- person, and under the ids that their enrolment has now.
CREATE OR REPLACE TEMP MACRO under_each_id(name) AS TABLE
    SELECT stored.* REPLACE (coalesce(other.student_id, stored.student_id) AS student_id)
    FROM query_table(name) AS stored
    LEFT JOIN people AS own ON own.student_id = stored.student_id
    LEFT JOIN people AS other ON other.person_id = own.person_id;
CREATE OR REPLACE TEMP MACRO under_todays_ids(name) AS TABLE
    SELECT stored.* REPLACE (
        coalesce(today.course_id, stored.course_id) AS course_id, coalesce(today.student_id, stored.student_id) AS student_id
    )
    FROM query_table(name) AS stored
    LEFT JOIN former_ids AS today ON former_course_id = stored.course_id AND former_student_id = stored.student_id;
