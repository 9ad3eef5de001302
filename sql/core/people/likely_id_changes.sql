-- One row per course and extract of the last two weeks in which a student vanished, after the add/drop
-- period, and an id never seen before took up the same courses with the same dates of enrolment.
-- Takes: $today.
WITH lately_changed AS (
    SELECT course_id, student_id
    FROM history.records
    JOIN courses USING (course_id)
    WHERE extract_date BETWEEN greatest($today::DATE - 14, start_date + 14) AND end_date AND end_date >= $today::DATE - 14
),
first_listings AS (
    SELECT student_id, min(extract_date) AS first_listed
    FROM history.records
    SEMI JOIN lately_changed USING (student_id)
    SEMI JOIN courses USING (course_id)
    GROUP BY student_id
),
recent AS (
    SELECT
        course_id, student_id, extract_date, state, start_date, end_date, first_listed,
        if(state = 'vanished', lag(enrolled_on) OVER enrolment, enrolled_on) AS since
    FROM history.records
    SEMI JOIN lately_changed USING (course_id, student_id)
    JOIN first_listings USING (student_id)
    JOIN courses USING (course_id)
    ANTI JOIN people USING (student_id)
    WINDOW enrolment AS (PARTITION BY source, course_id, student_id ORDER BY extract_date)
    QUALIFY extract_date BETWEEN greatest($today::DATE - 14, start_date + 14) AND end_date
        AND (state = 'vanished' OR extract_date = first_listed)
),
moves AS (
    SELECT extract_date, state = 'vanished' AS has_gone, list({course_id: course_id, since: since} ORDER BY course_id) AS taken
    FROM recent
    GROUP BY student_id, extract_date, has_gone
)
SELECT DISTINCT taken[1].course_id, extract_date FROM moves GROUP BY extract_date, taken HAVING count(DISTINCT has_gone) = 2
ORDER BY ALL
