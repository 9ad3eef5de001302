-- One row per student, for the course in which they are most at risk, riskiest first.
-- It reads the published file, where the tables have no schema.
SELECT student_id, course_id, p_fail, p_alive, reasons
FROM student_scores
WHERE as_of = $as_of AND status = 'scored'
QUALIFY row_number() OVER (PARTITION BY student_id ORDER BY risk_score DESC, course_id) = 1
ORDER BY risk_score DESC, student_id
LIMIT $students;
