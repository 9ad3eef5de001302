-- One row per course, with how many students it has ever had. It sizes work, and reaches no score.
SELECT course_id, count(DISTINCT student_id) AS students FROM enrolments GROUP BY course_id
