-- Marks the listed students who have since left the course that they were listed for, and clears
-- a mark that the registrar has taken back. A run for an earlier date leaves later marks alone.
-- Takes: $as_of.
UPDATE published.outreach_list AS listed
SET withdrawn_on = marks.withdrawn_on, withdrawal_known_on = marks.known_on
FROM (
    SELECT
        lists.as_of,
        lists.student_id,
        arg_max_null(enrolments.state, known_from) IN ('withdrawn', 'dropped', 'refunded') AS has_left,
        CASE WHEN has_left THEN arg_max_null(enrolments.withdrawn_on, known_from) END AS withdrawn_on,
        CASE
            WHEN has_left THEN min(known_from) FILTER (enrolments.state IN ('withdrawn', 'dropped', 'refunded'))
        END AS known_on
    FROM published.outreach_list AS lists
    LEFT JOIN former_ids AS today ON former_course_id = lists.course_id AND former_student_id = lists.student_id
    INNER JOIN enrolments
        ON enrolments.course_id = coalesce(today.course_id, lists.course_id)
        AND enrolments.student_id = coalesce(today.student_id, lists.student_id)
    WHERE lists.as_of <= $as_of AND known_until > lists.as_of AND known_from <= $as_of
    GROUP BY lists.as_of, lists.student_id
) AS marks
WHERE listed.as_of = marks.as_of
    AND listed.student_id = marks.student_id
    AND coalesce(listed.withdrawal_known_on <= $as_of, marks.has_left);
