-- One row per row of `students` whose course has assessments: work handed in, missed and marked.
-- Moodle does not say which work is optional or done on paper, so the class does: a piece is due
-- once its deadline has passed and a third of the class has handed it in, or, with no deadline,
-- once two thirds have. A deadline from before a student enrolled is not theirs to miss.
-- Shares are DECIMAL, whose sums do not change with the order in which threads finish.
WITH deadlines AS (
    SELECT snapshots.as_of, assessments.*
    FROM (SELECT DISTINCT course_id, as_of FROM students) AS snapshots
    JOIN assessments USING (course_id)
    WHERE known_from <= as_of AND as_of < known_until
),
pieces AS (
    SELECT
        students.course_id,
        students.as_of,
        students.student_id,
        students.enrolled_on,
        shared.assessment_id,
        shared.weight::DECIMAL(12, 4) AS weight,
        CASE WHEN personal.student_id IS NULL THEN shared.due_on ELSE personal.due_on END AS due_on,
        personal.student_id IS NOT NULL AS has_own_deadline,
        submissions.submitted_on,
        coalesce(submissions.carried_over, false) AS carried_over,
        CASE WHEN marks.score IS NOT NULL THEN least(greatest(marks.score, 0), 1)::DECIMAL(7, 6) END AS score,
        -- Work done on paper has a mark and no submission.
        submissions.submitted_on IS NOT NULL OR coalesce(marks.score > 0, false) AS handed_in
    FROM students
    JOIN deadlines AS shared
        ON shared.course_id = students.course_id
        AND shared.as_of = students.as_of
        AND shared.student_id IS NULL
    LEFT JOIN deadlines AS personal
        ON personal.course_id = students.course_id
        AND personal.as_of = students.as_of
        AND personal.assessment_id = shared.assessment_id
        AND personal.student_id = students.student_id
    LEFT JOIN submissions
        ON submissions.course_id = students.course_id
        AND submissions.assessment_id = shared.assessment_id
        AND submissions.student_id = students.student_id
        AND submissions.submitted_on <= students.as_of
    LEFT JOIN marks
        ON marks.course_id = students.course_id
        AND marks.assessment_id = shared.assessment_id
        AND marks.student_id = students.student_id
        AND marks.known_from <= students.as_of
        AND students.as_of < marks.known_until
),
uptake AS (
    SELECT
        course_id,
        as_of,
        assessment_id,
        (count_if(handed_in) / count(*))::DECIMAL(7, 6) AS class_share,
        median(submitted_on - DATE '2000-01-01') FILTER (NOT carried_over) AS usual_day
    FROM pieces
    GROUP BY ALL
    HAVING bool_or(handed_in)
),
judged AS (
    SELECT
        *,
        NOT coalesce(due_on < enrolled_on OR has_own_deadline AND due_on > as_of, false) AS applies,
        applies AND CASE
            WHEN due_on IS NULL THEN class_share >= 0.666 AND usual_day >= enrolled_on - DATE '2000-01-01'
            ELSE class_share >= 0.333 AND due_on <= as_of
        END AS is_due,
        (coalesce(due_on - DATE '2000-01-01', usual_day), assessment_id) AS sequence,
        CASE WHEN applies AND NOT carried_over THEN submitted_on - due_on END AS days_late,
        CASE WHEN applies AND NOT carried_over THEN submitted_on - DATE '2000-01-01' - usual_day END AS days_after_class,
        CASE WHEN score IS NOT NULL THEN (
            (rank() OVER by_score - 1 + count(score) OVER by_score) / (2 * count(score) OVER piece)
        )::DECIMAL(7, 6) END AS standing
    FROM pieces
    JOIN uptake USING (course_id, as_of, assessment_id)
    WINDOW
        piece AS (PARTITION BY course_id, as_of, assessment_id),
        by_score AS (PARTITION BY course_id, as_of, assessment_id ORDER BY score NULLS LAST)
)
SELECT
    course_id,
    as_of,
    student_id,
    count(*) FILTER (is_due)::INTEGER AS work_due,
    count(*) FILTER (is_due AND NOT handed_in)::INTEGER AS work_missed,
    work_missed / nullif(work_due, 0) AS missed_share,
    arg_max(NOT handed_in, sequence) FILTER (is_due) AS missed_last,
    coalesce(sum(weight) FILTER (is_due AND NOT handed_in), 0)
        / nullif(sum(weight) FILTER (is_due), 0) AS missed_weight_share,
    coalesce(max(class_share) FILTER (applies AND NOT handed_in), 0)::DOUBLE AS missed_uptake,
    coalesce(sum(class_share) FILTER (applies AND NOT handed_in), 0)::DOUBLE AS work_behind,
    count(*) FILTER (handed_in)::INTEGER AS work_handed_in,
    count(*) FILTER (carried_over)::INTEGER AS work_carried_over,
    count(*) FILTER (days_late > 0)::INTEGER AS work_late,
    avg(greatest(least(days_after_class, 14), -14)::DECIMAL(4, 1)) FILTER (days_after_class IS NOT NULL) AS mean_days_after_class,
    avg(score) AS mean_score,
    min(score)::DOUBLE AS lowest_score,
    arg_max(score, sequence)::DOUBLE AS last_score,
    coalesce(sum(score * weight) / nullif(sum(weight) FILTER (score IS NOT NULL), 0), mean_score) AS weighted_score,
    arg_max(standing, sequence)::DOUBLE AS last_standing,
    coalesce(sum(standing * weight) / nullif(sum(weight) FILTER (score IS NOT NULL), 0), avg(standing)) AS weighted_standing
FROM judged
GROUP BY course_id, as_of, student_id
