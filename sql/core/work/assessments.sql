-- Fills assessments for the courses in `work_links`. Of several versions on one day, the last stands.
-- A student's own terms stay as they were for as long as they are away.
-- From a deadline that no read has seen pass, the piece is not required, since anyone may have handed it in.
-- That would excuse a student who has terms of their own, so theirs stay if they are known to have done it.
-- Takes: deadlines, pieces, absences, last_seen, work_links, $timezone.
INSERT INTO assessments BY NAME
WITH dated AS (
    -- A copy says nothing of the time before it was made.
    SELECT * REPLACE (if(is_copy AND read_after > 0, greatest(known_at, read_after), known_at) AS known_at)
    FROM deadlines
    JOIN pieces USING (course_id, arrival, assessment_id)
    WHERE read_after < spare_from OR (due_at IS NOT NULL AND required IS NOT FALSE)
),
news AS (
    FROM dated
    QUALIFY NOT is_copy OR (due_at, required) IS DISTINCT FROM lag((due_at, required)) OVER (
        PARTITION BY course_id, piece_id, student_id ORDER BY known_at NULLS FIRST, is_copy
    )
),
put_off AS (
    SELECT news.*, coalesce(
        (
            SELECT max(back_on) FROM absences
            WHERE absences.course_id = news.course_id AND absences.student_id = news.student_id
                AND coalesce(absences.arrival = news.arrival, true) AND news.known_on BETWEEN left_on AND back_on
        ),
        known_on, start_date - 28
    ) AS known_from
    FROM (SELECT *, local_date(known_at, $timezone) AS known_on FROM news) AS news
),
stated AS (
    SELECT DISTINCT ON (course_id, piece_id, student_id, known_from)
        course_id, piece_id, student_id, kind, required, weight, known_from, due_at, local_date(due_at, $timezone) AS due_on,
        if(closes_at = 0, DATE '9999-12-31', local_date(closes_at, $timezone)) AS closes_on
    FROM put_off
    WHERE known_from < DATE '9999-12-31'
    ORDER BY known_at DESC NULLS LAST, due_at DESC NULLS LAST, required, weight, kind, closes_on
),
seen AS (
    SELECT course_id, piece_id, max(coalesce(seen_until, open_ended())) AS seen_until
    FROM pieces
    JOIN work_links USING (course_id, arrival)
    LEFT JOIN last_seen USING (source, lms_course_id, assessment_id)
    GROUP BY ALL
),
unseen AS (
    SELECT latest.* REPLACE (false AS required, greatest(known_from, due_on) AS known_from), latest.required AS is_unseen
    FROM (FROM stated QUALIFY known_from = max(known_from) OVER (PARTITION BY course_id, piece_id, student_id)) AS latest
    JOIN seen USING (course_id, piece_id)
    ANTI JOIN (SELECT course_id, assessment_id AS piece_id, student_id FROM submissions) USING (course_id, piece_id, student_id)
    ANTI JOIN (SELECT course_id, assessment_id AS piece_id, student_id FROM marks) USING (course_id, piece_id, student_id)
    WHERE end_if_date(due_at, $timezone) > seen_until AND required IS NOT FALSE
),
versions AS (
    SELECT DISTINCT ON (course_id, piece_id, student_id, known_from) *
    FROM (FROM unseen UNION ALL SELECT *, false FROM stated)
    ORDER BY is_unseen IS FALSE
)
SELECT
    * EXCLUDE (due_at) RENAME (piece_id AS assessment_id),
    lead(known_from, 1, DATE '9999-12-31') OVER (PARTITION BY course_id, piece_id, student_id ORDER BY known_from)
        AS known_until
FROM versions
ORDER BY course_id;
