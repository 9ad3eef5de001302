-- Every student and course that the warehouse knows. A forgotten student is not among them.
SELECT
    (SELECT coalesce(list(DISTINCT student_id), []) FROM (FROM enrolments UNION ALL BY NAME FROM people)) AS student_id,
    (SELECT coalesce(list(course_id), []) FROM courses) AS course_id;
