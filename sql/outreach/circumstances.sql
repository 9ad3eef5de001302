-- One row per row of `scores`, with what was known on its scored_on.
-- Silence starts when a student enrols. It is NULL in a class where nobody has clicked.
-- A student who has done work and never clicked is silent from their latest work, and only once that
-- is $stopped_days old and they are not known to be up to date.
-- Takes: scores, $stopped_days.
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
    SELECT course_id, student_id, assessment_id, known_from, score::DECIMAL(12, 6) AS score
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
        if(count_if(known_from = newest) = 1, arg_max(assessment_id, known_from), NULL) AS marked_piece,
        avg(score) FILTER (known_from < newest) AS earlier_marks
    FROM visible
    JOIN (SELECT course_id, student_id, max(known_from) AS newest FROM visible GROUP BY ALL) USING (course_id, student_id)
    GROUP BY course_id, student_id
),
-- Work on paper has a mark and no hand-in.
done AS (
    SELECT course_id, student_id, assessment_id, coalesce(min(submitted_on), min(known_from)) AS done_on, bool_or(carried_over) AS carried_over
    FROM (
        SELECT submissions.* FROM scores JOIN submissions USING (course_id, student_id) WHERE submitted_on <= scored_on
        UNION ALL BY NAME
        SELECT marks.* FROM scores JOIN marks USING (course_id, student_id)
        WHERE known_from <= scored_on AND scored_on < known_until AND score > 0
    )
    GROUP BY ALL
),
latest_work AS (
    SELECT course_id, student_id, max(done_on) AS worked_on, max(teaching_day) AS worked_day
    FROM done
    JOIN course_days USING (course_id)
    WHERE date = done_on AND carried_over IS NOT TRUE
    GROUP BY ALL
),
deadlines AS (
    SELECT course_id, scores.student_id, assessment_id, scored_on, due_on, required
    FROM scores
    JOIN assessments USING (course_id)
    SEMI JOIN done USING (course_id, assessment_id)
    WHERE work_missed > 0 AND known_from <= scored_on AND scored_on < known_until
        AND coalesce(assessments.student_id = scores.student_id, true)
    QUALIFY row_number() OVER (PARTITION BY course_id, scores.student_id, assessment_id ORDER BY assessments.student_id NULLS LAST) = 1
),
latest_misses AS (
    SELECT course_id, student_id, max(due_on) AS missed_on, arg_max(assessment_id, (due_on, assessment_id)) AS missed_piece
    FROM deadlines
    ANTI JOIN done USING (course_id, student_id, assessment_id)
    WHERE required AND due_on <= scored_on
    GROUP BY ALL
),
-- Of several pieces that are due on one day, none is named.
next_pieces AS (
    SELECT course_id, student_id, any_value(assessment_id) AS next_piece
    FROM (
        SELECT course_id, scores.student_id, assessment_id
        FROM scores
        JOIN assessments USING (course_id)
        SEMI JOIN titles USING (course_id)
        WHERE known_from <= scored_on AND scored_on < known_until AND coalesce(assessments.student_id = scores.student_id, true)
        QUALIFY required AND due_on = next_due_on
            AND row_number() OVER (PARTITION BY course_id, scores.student_id, assessment_id ORDER BY assessments.student_id NULLS LAST) = 1
    )
    ANTI JOIN done USING (course_id, student_id, assessment_id)
    GROUP BY ALL
    HAVING count(*) = 1
)
SELECT
    scores.*,
    start_date,
    is_rolling(end_date) AS is_rolling,
    enrolled_on,
    is_suspended,
    unenrolled_on,
    CASE
        WHEN coalesce(max(frequency) OVER (PARTITION BY scores.course_id), 0) = 0 THEN NULL
        WHEN frequency > 0 THEN days_since_active
        WHEN frequency = 0 AND worked_on IS NOT NULL THEN if(
            today.teaching_day - worked_day >= $stopped_days AND (work_due > 0 AND work_missed = 0) IS NOT TRUE,
            today.teaching_day - worked_day,
            NULL
        )
        WHEN is_rolling(end_date) THEN duration
        ELSE duration - coalesce(eve.teaching_day, 0)
    END AS silent_days,
    worked_on,
    missed_on,
    missed_piece,
    marked_piece,
    next_piece,
    is_doubtful IS NULL AS next_is_certain,
    marked_on,
    latest_mark,
    earlier_marks,
    list_filter(coalesce(riskiest_first, []), lambda other: other <> scores.course_id) AS other_courses
FROM scores
JOIN enrolments USING (course_id, student_id)
JOIN (SELECT course_id, start_date, end_date FROM courses) USING (course_id)
LEFT JOIN latest_marks USING (course_id, student_id)
LEFT JOIN doubtful USING (course_id, student_id)
LEFT JOIN latest_work USING (course_id, student_id)
LEFT JOIN latest_misses USING (course_id, student_id)
LEFT JOIN next_pieces USING (course_id, student_id)
LEFT JOIN (
    SELECT student_id, list(course_id ORDER BY risk_score DESC, course_id) AS riskiest_first FROM scores WHERE risk_score IS NOT NULL GROUP BY ALL
) USING (student_id)
LEFT JOIN course_days AS today ON today.course_id = scores.course_id AND today.date = scored_on
LEFT JOIN course_days AS eve ON eve.course_id = scores.course_id AND eve.date = enrolled_on - 1
WHERE known_from <= scored_on AND scored_on < known_until
