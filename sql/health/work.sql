-- One row per piece of work in the wanted courses that was due by $as_of, and set of students whose
-- stories are alike: the days after the class's deadline on which theirs fell, on which they handed it
-- in, and on which they were next active. So a finished course can be read at any age of the deadline.
-- The students are those enrolled on their deadline who can be seen on the platform and were set it.
-- is_first marks the first piece that a student missed in one silence.
-- Work on paper has a mark and no submission, and counts as on time. last_marked_on is set where most is.
-- A piece that nobody has done has no row: it may be an exam, or be waiting for its marker.
-- Takes: wanted, members, $as_of.
WITH deadlines AS (
    SELECT assessments.*, least(end_date, $as_of) AS until
    FROM assessments
    JOIN (FROM wanted JOIN courses USING (course_id) WHERE NOT is_rolling(end_date)) USING (course_id)
    WHERE known_from <= $as_of AND $as_of < known_until
),
pieces AS (
    SELECT course_id, assessment_id, kind, due_on, planned_day AS due_day, required, until
    FROM deadlines
    JOIN course_days USING (course_id)
    WHERE student_id IS NULL AND date = due_on AND due_on <= until
),
marked AS (
    SELECT course_id, assessment_id, student_id, min(known_from) AS marked_on, arg_max_null(score, known_from) > 0 AS has_mark
    FROM marks
    SEMI JOIN wanted USING (course_id)
    ANTI JOIN (FROM submissions SEMI JOIN wanted USING (course_id) WHERE submitted_on <= $as_of) USING (course_id, assessment_id, student_id)
    WHERE known_from <= $as_of
    GROUP BY ALL
),
tasks AS (
    SELECT
        course_id, assessment_id, student_id, pieces.due_on, submitted_on, marked_on,
        if(own.kind IS NULL, pieces.due_on, own.due_on) AS deadline,
        if(has_mark, deadline, submitted_on) AS done_on
    FROM pieces
    JOIN members USING (course_id)
    LEFT JOIN (FROM deadlines WHERE student_id IS NOT NULL) AS own USING (course_id, assessment_id, student_id)
    LEFT JOIN (FROM submissions SEMI JOIN wanted USING (course_id) WHERE submitted_on <= $as_of) USING (course_id, assessment_id, student_id)
    LEFT JOIN marked USING (course_id, assessment_id, student_id)
    WHERE deadline <= pieces.until AND enrolled_on <= deadline AND deadline < left_on
        AND if(own.kind IS NULL, pieces.required, own.required) IS NOT FALSE
),
begun AS (
    SELECT course_id, assessment_id, if(2 * count(submitted_on) <= count(done_on), max(marked_on), NULL) AS last_marked_on
    FROM tasks
    GROUP BY ALL
    HAVING count(done_on) > 0
),
overdue AS (
    SELECT
        course_id, assessment_id, student_id, due_on, deadline, done_on,
        max(date) FILTER (date <= deadline) AS last_active_on,
        least(min(date) FILTER (date > deadline), done_on) AS back_on
    FROM (FROM tasks SEMI JOIN begun USING (course_id, assessment_id) WHERE (done_on <= deadline) IS NOT TRUE)
    LEFT JOIN (FROM daily_activity SEMI JOIN wanted USING (course_id) WHERE date <= $as_of) USING (course_id, student_id)
    GROUP BY course_id, assessment_id, student_id, due_on, deadline, done_on
),
stories AS (
    SELECT
        course_id, assessment_id, deadline - due_on AS due_after, done_on - due_on AS done_after, back_on - due_on AS back_after,
        row_number() OVER (PARTITION BY course_id, student_id, last_active_on ORDER BY deadline, assessment_id) = 1 AS is_first
    FROM overdue
    UNION ALL
    SELECT course_id, assessment_id, deadline - due_on, deadline - due_on, deadline - due_on, false FROM tasks WHERE done_on <= deadline
)
SELECT
    course_id, assessment_id, kind, due_on, due_day, last_marked_on,
    due_after::SMALLINT AS due_after, done_after::SMALLINT AS done_after, back_after::SMALLINT AS back_after, is_first,
    count(*)::INTEGER AS students
FROM stories
JOIN begun USING (course_id, assessment_id)
JOIN pieces USING (course_id, assessment_id)
GROUP BY ALL
