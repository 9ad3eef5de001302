-- One row per message of $as_of, with its items in order and every id that its student has had.
-- Takes: $as_of.
WITH pieces AS (
    SELECT DISTINCT ON (course_id, assessment_id) course_id, assessment_id, title, kind = 'quiz' AS is_quiz
    FROM deadlines
    WHERE as_of <= $as_of AND student_id IS NULL
    ORDER BY as_of DESC
),
items AS (
    SELECT
        student_id,
        list(
            {
                'kind': kind, 'course_id': course_id, 'course_title': courses.title, 'start_date': start_date,
                'title': pieces.title, 'is_quiz': is_quiz IS TRUE, 'due_on': due_on, 'last_active_date': last_active_date,
                'next_term': next_term
            }
            ORDER BY place
        ) AS items
    FROM message_items
    JOIN courses USING (course_id)
    LEFT JOIN pieces USING (course_id, assessment_id)
    WHERE as_of = $as_of
    GROUP BY student_id
),
ids AS (
    SELECT student_id, list(student_id) OVER (PARTITION BY person_id) AS ids FROM student_ids
)
SELECT student_id, kind, state, wording, items, coalesce(ids, [student_id]) AS ids
FROM messages
JOIN items USING (student_id)
LEFT JOIN ids USING (student_id)
WHERE as_of = $as_of
ORDER BY student_id;
