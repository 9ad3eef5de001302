-- One row per course, with a digest of all that its students' activity, risks and work are drawn from.
-- The outer hashes mix the bits, so that two changes cannot cancel in a sum.
-- Takes: weekly_dates, $as_of.
WITH parts AS (
    SELECT course_id, hash(break_days)::HUGEINT AS digest FROM courses
    UNION ALL
    SELECT course_id, sum(hash(hash(student_id, date, clicks))) FROM daily_activity GROUP BY course_id
    UNION ALL
    SELECT course_id, sum(hash(hash(*COLUMNS(* EXCLUDE course_id)))) FROM student_work WHERE as_of <= $as_of GROUP BY course_id
    UNION ALL
    SELECT course_id, hash(hash(deadlines, due_on > $as_of)) FROM deadlines WHERE as_of <= $as_of
    UNION ALL
    SELECT course_id, runs FROM weekly_dates
)

SELECT course_id, hash(sum(digest)) AS digest FROM parts GROUP BY course_id;
