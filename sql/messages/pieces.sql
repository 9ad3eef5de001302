-- One row per row of `students` with a piece of work to name: the next one, and one that was just
-- missed and can still come in. A message is read on the day after $as_of.
-- Only work that is certainly required of them counts, and neither exams nor practice.
-- Where the source does not say when a piece closes, it is open if it is an assignment, and three
-- students of its module have handed assignments in as late before.
-- Takes: students, $as_of, $late_days.
WITH terms AS (
    FROM assessments
    SEMI JOIN students USING (course_id)
    WHERE known_from <= $as_of AND $as_of < known_until AND kind <> 'exam'
),
pieces AS (
    SELECT * EXCLUDE (student_id)
    FROM terms
    WHERE student_id IS NULL
    QUALIFY (weight = 0 AND max(weight) OVER (PARTITION BY course_id) > 0) IS NOT TRUE
),
owed AS (
    SELECT
        course_id, student_id, assessment_id, pieces.kind, pieces.weight, pieces.closes_on,
        if(own.kind IS NULL, pieces.due_on, own.due_on) AS deadline
    FROM students
    JOIN pieces USING (course_id)
    LEFT JOIN terms AS own USING (course_id, assessment_id, student_id)
    WHERE if(own.kind IS NULL, pieces.required, own.required)
        AND deadline >= greatest(enrolled_on, $as_of - $late_days::INTEGER + 1)
),
handed AS (
    SELECT course_id, assessment_id, student_id, true AS is_online
    FROM submissions
    SEMI JOIN owed USING (course_id, assessment_id)
    WHERE submitted_on <= $as_of
    UNION ALL
    SELECT course_id, assessment_id, student_id, false
    FROM marks
    SEMI JOIN owed USING (course_id, assessment_id)
    WHERE known_from <= $as_of AND $as_of < known_until AND score > 0
),
undone AS (
    FROM owed ANTI JOIN handed USING (course_id, assessment_id, student_id)
),
next AS (
    SELECT DISTINCT ON (course_id, student_id) course_id, student_id, assessment_id AS next_piece, deadline AS next_on
    FROM undone
    WHERE deadline > $as_of
    ORDER BY course_id, student_id, deadline, kind, weight DESC NULLS LAST, assessment_id
),
-- Until a third of the class has handed it in online, it may be optional, or its hand-ins not read yet.
usual AS (
    SELECT course_id, assessment_id
    FROM owed
    LEFT JOIN (FROM handed WHERE is_online) USING (course_id, assessment_id, student_id)
    GROUP BY ALL
    HAVING 3 * count(is_online) >= count(*)
),
overdue AS (
    SELECT undone.*, module
    FROM undone
    SEMI JOIN usual USING (course_id, assessment_id)
    JOIN courses USING (course_id)
    -- A feed may be a few hours behind, and so lack the last hand-ins of $as_of.
    WHERE deadline < $as_of
),
-- A deadline that was moved later, for the class or for the student, makes nobody late.
final_terms AS (
    SELECT module, course_id, assessment_id, student_id, max(due_on) AS due_on
    FROM assessments
    JOIN courses USING (course_id)
    WHERE kind = 'assignment' AND known_from <= $as_of
        AND module IN (SELECT module FROM overdue WHERE closes_on IS NULL)
    GROUP BY ALL
),
lateness AS (
    SELECT class.module, student_id, max(submitted_on - greatest(class.due_on, own.due_on)) AS days
    FROM submissions
    JOIN (SELECT * EXCLUDE (student_id) FROM final_terms WHERE student_id IS NULL) AS class USING (course_id, assessment_id)
    LEFT JOIN final_terms AS own USING (course_id, assessment_id, student_id)
    WHERE submitted_on <= $as_of AND submitted_on > class.due_on AND NOT carried_over
    GROUP BY ALL
),
grace AS (
    SELECT module, max(days, 3)[3] AS days FROM lateness GROUP BY module
),
missed AS (
    SELECT DISTINCT ON (course_id, student_id) course_id, student_id, assessment_id AS open_piece, deadline AS open_on
    FROM overdue
    LEFT JOIN grace USING (module)
    WHERE coalesce(closes_on > $as_of + 1, kind = 'assignment' AND deadline + grace.days::INTEGER > $as_of)
    ORDER BY course_id, student_id, weight DESC NULLS LAST, deadline DESC, assessment_id
)
FROM next FULL JOIN missed USING (course_id, student_id);
