-- One row per row of `students` in a class that has handed in work: what is missed, late and marked.
-- work_due counts the pieces that the source says are required, past the student's own deadline.
-- One that nobody has done counts too, unless it is an exam or the class hands nothing in online.
-- The models also want to know which work is optional, which only the class shows. For them a piece
-- is usual once its deadline has passed and a third of those set it have handed it in or, with no
-- deadline, once two thirds have.
-- Work from before a student enrolled is not theirs to miss. Nor is work on paper until a week
-- has passed with no first mark for anyone, since the rest may only be waiting for the marker.
-- Courses mark on habits of their own, so a gap is a mark less the class's median for that piece.
-- Marks that spread far more than students differ, such as all or nothing, are mostly noise, and
-- their gaps shrink to the share that is not. Marks for practice, which is work with no weight
-- beside other coursework that has some, are left out.
-- Shares are DECIMAL, whose sums do not change with the order in which threads finish.
-- Takes: students.
WITH deadlines AS (
    SELECT as_of, assessments.*
    FROM (SELECT DISTINCT course_id, as_of FROM students)
    JOIN assessments USING (course_id)
    WHERE known_from <= as_of AND as_of < known_until
),
handed AS (
    SELECT course_id, as_of, student_id, assessment_id, submitted_on, carried_over
    FROM students
    JOIN submissions USING (course_id, student_id)
    WHERE submitted_on <= as_of
),
practice AS (
    SELECT course_id, as_of, assessment_id
    FROM deadlines
    WHERE student_id IS NULL AND kind <> 'exam'
    QUALIFY weight = 0 AND max(weight) OVER (PARTITION BY course_id, as_of) > 0
),
excused AS (
    SELECT course_id, as_of, student_id, assessment_id FROM deadlines WHERE student_id IS NOT NULL AND NOT required
),
marked AS (
    SELECT course_id, as_of, student_id, assessment_id, release_known, least(greatest(score, 0), 1)::DECIMAL(7, 6) AS score
    FROM students
    JOIN marks USING (course_id, student_id)
    ANTI JOIN practice USING (course_id, as_of, assessment_id)
    ANTI JOIN excused USING (course_id, as_of, student_id, assessment_id)
    WHERE known_from <= as_of AND as_of < known_until AND score IS NOT NULL
),
ranked AS (
    SELECT *, ((rank() OVER upward - 1 + count(*) OVER upward) / (2 * count(*) OVER piece))::DECIMAL(7, 6) AS standing
    FROM marked
    WINDOW piece AS (PARTITION BY course_id, as_of, assessment_id), upward AS (piece ORDER BY score)
),
-- Work done on paper has a mark and no submission. Days count back from the as-of date.
done AS (
    SELECT
        *,
        submitted_on IS NOT NULL OR score > 0 AS handed_in,
        CASE WHEN NOT carried_over THEN submitted_on - as_of END AS submitted_day
    FROM handed
    FULL JOIN ranked USING (course_id, as_of, student_id, assessment_id)
),
paper_marks AS (
    SELECT course_id, as_of, assessment_id, min(known_from) - as_of AS marked_day
    FROM students
    JOIN marks USING (course_id, student_id)
    ANTI JOIN handed USING (course_id, as_of, assessment_id)
    WHERE known_from <= as_of AND score IS NOT NULL
    GROUP BY course_id, as_of, assessment_id, student_id
),
marking AS (
    SELECT course_id, as_of, assessment_id, min(marked_day) AS began_day, max(marked_day) > -7 AS under_way
    FROM paper_marks
    GROUP BY ALL
),
class_sizes AS (
    SELECT course_id, as_of, count(*) AS class_size FROM students GROUP BY ALL
),
own_terms AS (
    SELECT course_id, as_of, assessment_id, count(*) AS with_own_terms, count(*) FILTER (required IS NOT FALSE) AS set_singly
    FROM deadlines
    SEMI JOIN students USING (course_id, as_of, student_id)
    GROUP BY ALL
),
class_terms AS (
    SELECT
        deadlines.* EXCLUDE (student_id),
        coalesce(set_singly, 0) + if(required IS FALSE, 0, class_size - coalesce(with_own_terms, 0)) AS set_for
    FROM deadlines
    JOIN class_sizes USING (course_id, as_of)
    LEFT JOIN own_terms USING (course_id, as_of, assessment_id)
    WHERE student_id IS NULL
),
pieces AS (
    SELECT
        course_id,
        as_of,
        assessment_id,
        any_value(due_on) AS class_due_on,
        any_value(weight)::DECIMAL(12, 4) AS weight,
        any_value(required) AS class_required,
        count(student_id) > 0 AS is_begun,
        any_value(kind) <> 'exam' AND (course_id, as_of) IN (SELECT course_id, as_of FROM handed) AS is_online,
        least(1, count(*) FILTER (handed_in) / greatest(any_value(set_for), 1))::DECIMAL(7, 6) AS uptake,
        coalesce(quantile_disc(submitted_day, 0.5), any_value(began_day)) AS usual_day,
        any_value(under_way) IS TRUE AND 2 * count(submitted_on) <= count(*) FILTER (handed_in) AS being_marked,
        quantile_disc(score, 0.5) AS usual_score,
        least(1, 0.25 ** 2 / greatest(avg(score * score) - avg(score) ** 2, 1e-6))::DECIMAL(4, 3) AS reliability,
        row_number() OVER (
            PARTITION BY course_id, as_of
            ORDER BY coalesce(class_due_on - as_of, usual_day), assessment_id
        ) AS position
    FROM class_terms
    LEFT JOIN done USING (course_id, as_of, assessment_id)
    LEFT JOIN marking USING (course_id, as_of, assessment_id)
    GROUP BY course_id, as_of, assessment_id
    HAVING is_begun OR is_online
),
judged AS (
    SELECT
        course_id,
        as_of,
        student_id,
        assessment_id,
        position,
        pieces.weight,
        class_required,
        uptake,
        score,
        release_known,
        standing,
        carried_over,
        (reliability * (score - usual_score))::DECIMAL(7, 6) AS gap,
        reliability * greatest(least(usual_score, 0.5) - score, 0) AS shortfall,
        handed_in IS TRUE AS is_done,
        CASE WHEN own.kind IS NULL THEN class_due_on ELSE own.due_on END AS deadline,
        CASE WHEN own.kind IS NULL THEN class_required ELSE own.required END AS is_required,
        deadline IS DISTINCT FROM class_due_on AS has_own_deadline,
        (coalesce(deadline, as_of + usual_day::INTEGER) < enrolled_on) IS NOT TRUE
            AND (NOT has_own_deadline OR deadline <= as_of) IS TRUE
            AND is_required IS NOT FALSE AND NOT being_marked AS is_theirs,
        is_theirs AND (uptake > 0 OR is_online) AND deadline <= as_of AS is_past,
        is_theirs AND is_begun AS applies,
        applies AND if(deadline IS NULL, uptake >= 0.666, uptake >= 0.333 AND deadline <= as_of) AS is_usual,
        applies AND submitted_on > deadline AND NOT carried_over AS is_late,
        CASE WHEN applies AND NOT has_own_deadline AND submitted_day IS NOT NULL
            THEN least(greatest(submitted_day - usual_day, -14), 14)
        END AS days_after_class
    FROM students
    JOIN pieces USING (course_id, as_of)
    LEFT JOIN done USING (course_id, as_of, student_id, assessment_id)
    LEFT JOIN (FROM deadlines WHERE student_id IS NOT NULL) AS own USING (course_id, as_of, student_id, assessment_id)
)
SELECT
    course_id,
    as_of,
    student_id,
    count(*) FILTER (is_past AND is_required)::INTEGER AS work_due,
    count(*) FILTER (is_past AND is_required AND NOT is_done)::INTEGER AS work_missed,
    arg_max(assessment_id, position) FILTER (is_past AND is_required AND NOT is_done) AS missed_piece,
    count(*) FILTER (is_past AND is_required IS NULL AND class_required IS NOT TRUE)::INTEGER AS work_uncertain,
    count(*) FILTER (is_usual)::INTEGER AS usual_work_due,
    count(*) FILTER (is_usual AND NOT is_done)::INTEGER AS usual_work_missed,
    usual_work_missed / nullif(usual_work_due, 0) AS missed_share,
    sum(if(is_done, 0, weight)) FILTER (is_usual) / nullif(sum(weight) FILTER (is_usual), 0) AS missed_weight_share,
    max(if(is_done, 0, uptake)) FILTER (applies AND is_required)::DOUBLE AS required_uptake,
    max(if(is_done, 0, uptake)) FILTER (applies)::DOUBLE AS missed_uptake,
    sum(if(is_done, 0, uptake)) FILTER (applies)::DOUBLE AS work_behind,
    count(*) FILTER (is_done)::INTEGER AS work_handed_in,
    count(*) FILTER (is_done AND deadline > as_of AND NOT carried_over)::INTEGER AS work_ahead,
    count(*) FILTER (carried_over)::INTEGER AS work_carried_over,
    count(*) FILTER (is_late)::INTEGER AS work_late,
    bool_and(is_required IS NOT NULL) FILTER (is_late OR days_after_class IS NOT NULL) AS lateness_is_certain,
    avg(days_after_class) AS mean_days_after_class,
    arg_max(days_after_class, position) AS last_days_after_class,
    bool_and(release_known) AS marks_are_released,
    avg(score) AS mean_score,
    min(score)::DOUBLE AS lowest_score,
    arg_max(standing, position)::DOUBLE AS last_standing,
    coalesce(sum(standing * weight) / nullif(sum(weight) FILTER (score IS NOT NULL), 0), avg(standing)) AS weighted_standing,
    avg(gap) AS mean_gap,
    sum(gap)::DOUBLE AS total_gap,
    min(gap)::DOUBLE AS lowest_gap,
    arg_max(gap, position)::DOUBLE AS last_gap,
    coalesce(sum(gap * weight) / nullif(sum(weight) FILTER (gap IS NOT NULL), 0), mean_gap) AS weighted_gap,
    sum(gap * weight) / 100 AS points_gap,
    avg(shortfall) FILTER (score IS NOT NULL) AS shortfall
FROM judged
GROUP BY course_id, as_of, student_id
