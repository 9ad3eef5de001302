-- One row per row of `students` who has work ahead: the first piece that they have not handed in
-- whose deadline, their own if they have one, is after the as-of date and within the course.
-- Left out are exams, work that is not required of them, and practice, which is work with no weight
-- beside other work that has some.
-- Of pieces due on the same day, an assignment comes before a quiz, and then the heavier first.
-- Takes: students.
WITH deadlines AS (
    SELECT as_of, assessments.*
    FROM (SELECT DISTINCT course_id, as_of FROM students)
    JOIN assessments USING (course_id)
    WHERE known_from <= as_of AND as_of < known_until AND kind <> 'exam'
),
-- A piece's `place` settles ties between deadlines, and `by_name` between those that have passed.
pieces AS (
    SELECT
        *,
        row_number() OVER (ORDER BY kind, weight DESC NULLS LAST, assessment_id, course_id, as_of) AS place,
        row_number() OVER (ORDER BY kind, assessment_id, course_id, as_of) AS by_name
    FROM (
        SELECT * EXCLUDE (student_id)
        FROM deadlines
        WHERE student_id IS NULL
        QUALIFY (weight = 0 AND max(weight) OVER (PARTITION BY course_id, as_of) > 0) IS NOT TRUE
    )
),
numbered AS MATERIALIZED (
    SELECT row_number() OVER () AS student, course_id, as_of, student_id, enrolled_on FROM students
),
done AS (
    SELECT course_id, assessment_id, student_id, submitted_on AS known_from, DATE '9999-12-31' AS known_until FROM submissions
    UNION ALL
    SELECT course_id, assessment_id, student_id, known_from, known_until FROM marks WHERE score > 0
),
set_work AS (
    SELECT
        student,
        place,
        by_name,
        as_of,
        if(own.kind IS NULL, pieces.due_on, own.due_on) AS deadline,
        (student, place) IN (
            SELECT student, place
            FROM done
            JOIN numbered USING (course_id, student_id)
            JOIN pieces USING (course_id, as_of, assessment_id)
            WHERE done.known_from <= as_of AND as_of < done.known_until
        ) AS is_done
    FROM numbered
    JOIN pieces USING (course_id, as_of)
    LEFT JOIN (FROM deadlines WHERE student_id IS NOT NULL) AS own USING (course_id, as_of, student_id, assessment_id)
    WHERE deadline >= enrolled_on AND if(own.kind IS NULL, pieces.required, own.required) IS NOT FALSE
),
uptakes AS (
    SELECT place, avg(is_done::INTEGER) AS uptake FROM set_work GROUP BY place
),
-- Until a third of the class has handed a piece in, it may be optional or waiting to be marked.
latest AS (
    SELECT student, arg_min(is_done, age) AS is_done, arg_min(uptake, age) AS uptake
    FROM (SELECT *, ((as_of - deadline)::BIGINT << 32) + by_name AS age FROM set_work JOIN uptakes USING (place))
    WHERE deadline <= as_of AND uptake >= 0.333
    GROUP BY student
),
next AS (
    SELECT student, min(deadline) AS deadline, arg_min(place, ((deadline - as_of)::BIGINT << 32) + place) AS place
    FROM set_work
    WHERE deadline > as_of AND NOT is_done
    GROUP BY student
)
SELECT
    numbered.course_id,
    numbered.as_of,
    student_id,
    assessment_id AS next_assessment_id,
    next.deadline AS next_due_on,
    kind = 'quiz' AS next_is_quiz,
    uptakes.uptake AS next_uptake,
    NOT latest.is_done AS missed_latest,
    latest.uptake AS latest_uptake
FROM next
JOIN numbered USING (student)
JOIN pieces USING (place)
JOIN uptakes USING (place)
JOIN courses ON courses.course_id = numbered.course_id
LEFT JOIN latest USING (student)
WHERE next.deadline <= end_date
