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
pieces AS (
    SELECT * EXCLUDE (student_id)
    FROM deadlines
    WHERE student_id IS NULL
    QUALIFY (weight = 0 AND max(weight) OVER (PARTITION BY course_id, as_of) > 0) IS NOT TRUE
),
done AS (
    SELECT course_id, as_of, student_id, assessment_id, true AS is_done
    FROM students JOIN submissions USING (course_id, student_id)
    WHERE submitted_on <= as_of
    UNION
    SELECT course_id, as_of, student_id, assessment_id, true
    FROM students JOIN marks USING (course_id, student_id)
    WHERE known_from <= as_of AND as_of < known_until AND score > 0
),
set_work AS (
    SELECT
        course_id,
        as_of,
        student_id,
        assessment_id,
        pieces.kind,
        pieces.weight,
        if(own.kind IS NULL, pieces.due_on, own.due_on) AS deadline,
        is_done IS TRUE AS is_done,
        avg((is_done IS TRUE)::INTEGER) OVER (PARTITION BY course_id, as_of, assessment_id) AS uptake
    FROM students
    JOIN pieces USING (course_id, as_of)
    LEFT JOIN done USING (course_id, as_of, student_id, assessment_id)
    LEFT JOIN deadlines AS own USING (course_id, as_of, student_id, assessment_id)
    WHERE deadline >= enrolled_on AND if(own.kind IS NULL, pieces.required, own.required) IS NOT FALSE
),
-- Until a third of the class has handed a piece in, it may be optional or waiting to be marked.
latest AS (
    SELECT DISTINCT ON (course_id, as_of, student_id) course_id, as_of, student_id, is_done, uptake
    FROM set_work
    WHERE deadline <= as_of AND uptake >= 0.333
    ORDER BY course_id, as_of, student_id, deadline DESC, kind, assessment_id
),
next AS (
    SELECT DISTINCT ON (course_id, as_of, student_id) set_work.*
    FROM set_work
    JOIN courses USING (course_id)
    WHERE deadline > as_of AND deadline <= end_date AND NOT is_done
    ORDER BY course_id, as_of, student_id, deadline, kind, weight DESC NULLS LAST, assessment_id
)
SELECT
    course_id,
    as_of,
    student_id,
    next.assessment_id AS next_assessment_id,
    next.deadline AS next_due_on,
    next.kind = 'quiz' AS next_is_quiz,
    next.uptake AS next_uptake,
    NOT latest.is_done AS missed_latest,
    latest.uptake AS latest_uptake
FROM next
LEFT JOIN latest USING (course_id, as_of, student_id)
