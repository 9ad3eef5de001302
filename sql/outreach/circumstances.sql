-- One row per row of `scores`, with what was known on its scored_on.
-- Silence starts when a student enrols. It is NULL in a class where nobody has clicked.
WITH excused AS (
    SELECT course_id, student_id, assessment_id
    FROM scores
    JOIN assessments USING (course_id, student_id)
    WHERE known_from <= scored_on AND scored_on < known_until AND NOT required
),
-- The source cannot tell whether this work is set for the student.
doubtful AS (
    SELECT DISTINCT course_id, scores.student_id, true AS is_doubtful
    FROM scores
    JOIN assessments USING (course_id)
    WHERE known_from <= scored_on AND scored_on < known_until AND required IS NULL
        AND due_on = next_due_on AND coalesce(assessments.student_id = scores.student_id, true)
),
visible AS (
    SELECT course_id, student_id, known_from, score::DECIMAL(12, 6) AS score
    FROM scores
    JOIN marks USING (course_id, student_id)
    ANTI JOIN excused USING (course_id, student_id, assessment_id)
    WHERE known_from <= scored_on AND scored_on < known_until AND score IS NOT NULL AND release_known
),
latest_marks AS (
    SELECT
        course_id,
        student_id,
        any_value(newest) AS marked_on,
        avg(score) FILTER (known_from = newest) AS latest_mark,
        avg(score) FILTER (known_from < newest) AS earlier_marks
    FROM (SELECT *, max(known_from) OVER (PARTITION BY course_id, student_id) AS newest FROM visible)
    GROUP BY course_id, student_id
)
SELECT
    scores.*,
    start_date,
    is_rolling(end_date) AS is_rolling,
    enrolled_on,
    CASE
        WHEN max(frequency) OVER (PARTITION BY scores.course_id) = 0 THEN NULL
        WHEN frequency = 0 AND NOT is_rolling(end_date) THEN duration - coalesce(eve.teaching_day, 0)
        ELSE days_since_active
    END AS silent_days,
    is_doubtful IS NULL AS next_is_certain,
    marked_on,
    latest_mark,
    earlier_marks,
    list_filter(list(scores.course_id) OVER riskiest_first, lambda other: other <> scores.course_id) AS other_courses
FROM scores
JOIN enrolments USING (course_id, student_id)
JOIN (SELECT course_id, start_date, end_date FROM courses) USING (course_id)
LEFT JOIN latest_marks USING (course_id, student_id)
LEFT JOIN doubtful USING (course_id, student_id)
LEFT JOIN course_days AS eve ON eve.course_id = scores.course_id AND eve.date = enrolled_on - 1
WHERE known_from <= scored_on AND scored_on < known_until
WINDOW riskiest_first AS (
    PARTITION BY student_id ORDER BY risk_score DESC, scores.course_id
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
)
