-- Fills marks for the courses in `work_links`. Of several versions on one day, the last stands.
-- Takes: members, work_links, pieces, absences, $timezone.
INSERT INTO marks BY NAME
WITH own AS (
    SELECT * REPLACE (if(is_copy AND read_after > 0, greatest(known_at, read_after), known_at) AS known_at)
    FROM history.marks
    JOIN members USING (source, lms_course_id, lms_user_id)
    SEMI JOIN work_links USING (course_id, arrival)
    LEFT JOIN pieces USING (course_id, arrival, assessment_id)
    WHERE read_after BETWEEN from_read AND to_read
),
given AS (
    SELECT *, local_date(known_at, $timezone) AS known_from, coalesce(piece_id, assessment_id) AS piece
    FROM own
    WHERE known_from BETWEEN from_day AND to_day
        -- Clearing out a course that has ended takes no mark back.
        AND (score IS NOT NULL OR (known_from <= end_date AND coalesce(read_after < spare_from, true)))
        -- Nor does leaving.
        AND NOT EXISTS (
            FROM absences
            WHERE own.score IS NULL AND absences.course_id = own.course_id AND absences.student_id = own.student_id
                AND coalesce(absences.arrival = own.arrival, true)
                AND local_date(own.known_at, $timezone) BETWEEN left_on AND back_on
        )
),
-- Sorting all marks would take most of the time, and few courses have a copy.
copied AS (
    SELECT course_id FROM pieces WHERE is_copy
),
news AS (
    FROM given ANTI JOIN copied USING (course_id)
    UNION ALL
    FROM given
    SEMI JOIN copied USING (course_id)
    QUALIFY is_copy IS NOT TRUE
        OR score IS DISTINCT FROM lag(score) OVER (PARTITION BY course_id, piece, student_id ORDER BY known_at, is_copy)
),
versions AS (
    SELECT
        course_id, piece AS assessment_id, student_id, known_from,
        -- Within one second the highest mark stands, so that row order cannot matter.
        arg_max_null(score, known_at + coalesce(score / 10, -0.5)) AS score,
        bool_and(release_known) AS release_known
    FROM news
    GROUP BY ALL
)
SELECT
    *,
    lead(known_from, 1, DATE '9999-12-31') OVER (PARTITION BY course_id, assessment_id, student_id ORDER BY known_from)
        AS known_until
FROM versions
ORDER BY course_id;
