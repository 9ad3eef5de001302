-- Every student and course that the warehouse knows. A forgotten student is not among them.
SELECT
    (SELECT coalesce(list(DISTINCT student_id), []) FROM enrolments) AS student_id,
    (SELECT coalesce(list(course_id), []) FROM courses) AS course_id;
